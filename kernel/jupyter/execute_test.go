// This file tests the options of an execute request, and how cells fail.

package jupyter

import (
	"strings"
	"testing"
)

func TestOnlyStoredCellsAreCounted(t *testing.T) {
	c := start(t, toy{})
	stored := c.ask(c.shell, "execute_request", `{"code":"value 42"}`, okReply(1))
	expect(t, c.broadcasts(stored),
		`execute_input {"code":"value 42","execution_count":1}`,
		`execute_result {"data":{"text/plain":"42"},"metadata":{},"execution_count":1}`)

	unstored := c.ask(c.shell, "execute_request", `{"code":"print x","store_history":false}`, okReply(1))
	expect(t, c.broadcasts(unstored)[1:], `stream {"name":"stdout","text":"x"}`)

	silent := c.ask(c.shell, "execute_request", `{"code":"value x","silent":true,"store_history":true}`, okReply(1))
	expect(t, c.broadcasts(silent))

	c.ask(c.shell, "history_request", `{"hist_access_type":"tail"}`, `{"status":"ok","history":[[1,1,"value 42"]]}`)
}

func TestErrors(t *testing.T) {
	c := start(t, toy{})
	const failure = `"ename":"Error","evalue":"oh","traceback":["Error: oh"]`
	cell := c.ask(c.shell, "execute_request", `{"code":"fail oh"}`, `{"status":"error","execution_count":1,`+failure+`}`)
	expect(t, c.broadcasts(cell)[1:], `error {`+failure+`}`)
	expect(t, c.outputs("reject no"), `error {"ename":"Rejected","evalue":"no","traceback":["line 1","^"]}`)
}

func TestPanicBecomesAnError(t *testing.T) {
	c := start(t, toy{})
	got := decoded[Error](t, c.reply(c.shell, c.sendCell("panic boom")))
	if got.Error() != "Panic: boom" || !strings.Contains(strings.Join(got.Traceback, "\n"), "toy.Execute") {
		t.Errorf("got %v with traceback %q", &got, got.Traceback)
	}
	c.expectReply(c.shell, c.sendCell("print alive"), okReply(2))
}

func TestFailureAbortsTheCellsQueuedBehindIt(t *testing.T) {
	c := start(t, toy{})
	failing, queued := c.sendCell("wait"), c.sendCell("print never")
	question := c.send(c.shell, "is_complete_request", `{"code":"complete"}`)
	c.skipTo("stream")
	c.send(c.control, "interrupt_request", `{}`)
	c.expectReply(c.shell, failing, interruptedReply)
	retry := c.sendCell("print again")

	c.expectReply(c.shell, queued, `{"status":"aborted","execution_count":1}`)
	expect(t, c.broadcasts(queued))
	c.expectReply(c.shell, question, `{"status":"complete"}`)
	c.expectReply(c.shell, retry, okReply(2))
}

func TestFailureCanLeaveTheQueueAlone(t *testing.T) {
	c := start(t, toy{})
	tolerant := c.send(c.shell, "execute_request", `{"code":"fail oh","stop_on_error":false}`)
	silent := c.send(c.shell, "execute_request", `{"code":"fail oh","silent":true}`)
	queued := c.sendCell("print still")
	c.reply(c.shell, tolerant)
	c.reply(c.shell, silent)
	c.expectReply(c.shell, queued, okReply(2))
}

func TestUserExpressions(t *testing.T) {
	c := start(t, toy{})
	cell := c.ask(c.shell, "execute_request",
		`{"code":"print","user_expressions":{"good":"value 1","bad":"fail oh","mute":"print x"}}`,
		`{"status":"ok","execution_count":1,"user_expressions":{
			"good":{"status":"ok","data":{"text/plain":"1"},"metadata":{}},
			"mute":{"status":"ok","data":{},"metadata":{}},
			"bad":{"status":"error","ename":"Error","evalue":"oh","traceback":["Error: oh"]}}}`)
	expect(t, c.broadcasts(cell)[1:])
}
