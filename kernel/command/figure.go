package command

var figureCommand = unfinished("figure")
