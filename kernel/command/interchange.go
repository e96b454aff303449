package command

var interchangeCommand = unfinished("interchange")
