package command

var reportCommand = unfinished("report")
