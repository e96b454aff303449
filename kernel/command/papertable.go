package command

var tableCommand = unfinished("table")
