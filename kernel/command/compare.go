package command

var compareCommand = unfinished("compare")
