package command

var auditCommand = unfinished("audit")
