package command

var planCommand = unfinished("plan")
