package command

var statsCommand = unfinished("stats")
