// This file tests every request but execute, as pairs of question and answer.

package jupyter

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestKernelInfo(t *testing.T) {
	const want = `{"status":"ok","protocol_version":"5.4","debugger":false,
		"implementation":"toy","implementation_version":"1","banner":"Toy",
		"language_info":{"name":"toy","version":"","mimetype":"","file_extension":".toy"}}`
	c := start(t, toy{})
	expect(t, c.broadcasts(c.ask(c.shell, "kernel_info_request", `{}`, want)))
	c.sendCell("wait")
	c.ask(c.control, "kernel_info_request", `{}`, want)
}

func TestEditorRequests(t *testing.T) {
	c := start(t, toy{})
	for _, test := range [][3]string{
		{"complete_request", `{"code":"𝔸é ün x","cursor_pos":5}`, `{"status":"ok","matches":["ünün"],"cursor_start":3,"cursor_end":5,"metadata":{}}`},
		{"complete_request", `{"code":"é","cursor_pos":99}`, `{"status":"ok","matches":["éé"],"cursor_start":0,"cursor_end":1,"metadata":{}}`},
		{"complete_request", `{"code":"é","cursor_pos":-1}`, `{"status":"ok","matches":[],"cursor_start":0,"cursor_end":0,"metadata":{}}`},
		{"complete_request", `{"code":"é "}`, `{"status":"ok","matches":[],"cursor_start":2,"cursor_end":2,"metadata":{}}`},
		{"inspect_request", `{"code":"𝔸é!","cursor_pos":1,"detail_level":1}`, `{"status":"ok","found":true,"data":{"text/plain":"é! true"},"metadata":{}}`},
		{"inspect_request", `{"code":"x","cursor_pos":1}`, `{"status":"ok","found":false,"data":{},"metadata":{}}`},
		{"is_complete_request", `{"code":"complete"}`, `{"status":"complete"}`},
		{"is_complete_request", `{"code":"incomplete"}`, `{"status":"incomplete","indent":""}`},
		{"is_complete_request", `{"code":""}`, `{"status":"unknown"}`},
	} {
		c.ask(c.shell, test[0], test[1], test[2])
	}
}

func TestOffsetsAreInverses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, after := rapid.String().Draw(t, "before"), rapid.String().Draw(t, "after")
		code, points := before+after, len([]rune(before))
		if byteOffset(code, points) != len(before) || codePointOffset(code, len(before)) != points {
			t.Fatalf("misplaced the end of %q in %q", before, code)
		}
	})
}

func TestHistory(t *testing.T) {
	c := start(t, toy{})
	for _, code := range []string{"value a/b", "print [x]\n\\*", "value a/b", "fail oh"} {
		c.reply(c.shell, c.sendCell(code))
	}
	for query, want := range map[string]string{
		`"tail","n":1`:                           `[[1,4,"fail oh"]]`,
		`"tail","n":2,"output":true`:             `[[1,3,["value a/b","a/b"]],[1,4,["fail oh",null]]]`,
		`"tail","n":-1`:                          `[]`,
		`"range","session":1,"start":1,"stop":2`: `[[1,1,"value a/b"]]`,
		`"range","start":3,"stop":null`:          `[[1,3,"value a/b"],[1,4,"fail oh"]]`,
		`"range","session":-1`:                   `[]`,
		`"search","pattern":"v*b"`:               `[[1,1,"value a/b"],[1,3,"value a/b"]]`,
		`"search","pattern":"v*","unique":true`:  `[[1,3,"value a/b"]]`,
		`"search","n":1`:                         `[[1,4,"fail oh"]]`,
		`"search","pattern":"*[x]?\\*"`:          `[[1,2,"print [x]\n\\*"]]`,
		`"search","pattern":"value"`:             `[]`,
	} {
		c.ask(c.shell, "history_request", `{"hist_access_type":`+query+`}`, `{"status":"ok","history":`+want+`}`)
	}
}

func TestCommsAreRefused(t *testing.T) {
	c := start(t, toy{})
	opened := c.send(c.shell, "comm_open", `{"comm_id":"7","target_name":"jupyter.widget","data":{"a":1}}`)
	expect(t, c.broadcasts(opened), `comm_close {"comm_id":"7","data":{}}`)
	expect(t, c.broadcasts(c.send(c.shell, "comm_msg", `{"comm_id":"7"}`)))
	c.ask(c.shell, "comm_info_request", `{}`, `{"status":"ok","comms":{}}`)
}

func TestRequestsThatCannotBeServedGetErrors(t *testing.T) {
	c := start(t, toy{})
	for _, test := range [][3]string{
		{"debug_request", `{}`, "UnknownRequest"},
		{"execute_request", `{"code":7}`, "BadRequest"},
		{"shutdown_request", `not JSON`, "BadRequest"},
		{"history_request", `{"hist_access_type":"psychic"}`, "BadRequest"},
		{"complete_request", `{"code":"panic"}`, "Panic"},
	} {
		reply := c.reply(c.shell, c.send(c.shell, test[0], test[1]))
		if !strings.HasPrefix(string(reply), `{"status":"error","ename":"`+test[2]+`"`) {
			t.Errorf("%s %s: got %s, want %s", test[0], test[1], reply, test[2])
		}
	}
}
