package command

var sweepCommand = unfinished("sweep")
