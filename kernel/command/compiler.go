package command

var compilerCommands = []Command{unfinished("cc")}
