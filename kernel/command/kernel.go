package command

var kernelCommands = []Command{unfinished("kernel install")}
