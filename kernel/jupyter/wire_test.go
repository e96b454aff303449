// This file tests signatures and the decoder.

package jupyter

import (
	"bytes"
	"errors"
	"slices"
	"strconv"
	"testing"
)

func TestSignatureIsTheStandardHMAC(t *testing.T) {
	// Test case 2 of RFC 4231.
	const want = "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"
	got := newSigner("hmac-sha256", "Jefe").sign([][]byte{[]byte("what do ya want "), []byte("for nothing?")})
	if string(got) != want {
		t.Errorf("got %s", got)
	}
}

func TestForgedAndReplayedMessagesAreDropped(t *testing.T) {
	c := start(t, toy{})
	cell := message{kind: "execute_request", content: []byte(`{"code":"print once"}`)}
	genuine := c.session.encode(cell)
	c.expectReply(c.shell, c.sendFrames(c.shell, genuine), okReply(1))

	with := func(frames [][]byte, i int, frame []byte) [][]byte {
		return slices.Replace(slices.Clone(frames), i, i+1, frame)
	}
	const signature, content = 1, 5
	for _, frames := range [][][]byte{
		genuine,
		with(genuine, signature, bytes.ToUpper(genuine[signature])),
		with(c.session.encode(cell), signature, nil),
		with(c.session.encode(cell), content, []byte(`{"code":"print altered"}`)),
		newSession(connection{SignatureScheme: "hmac-sha256", Key: "guess"}).encode(cell),
		c.session.encode(cell)[:content],
	} {
		c.sendFrames(c.shell, frames)
		c.sendFrames(c.control, frames)
	}
	c.expectReply(c.shell, c.sendCell("print twice"), okReply(2))
	c.ask(c.control, "interrupt_request", `{}`, `{"status":"ok"}`)
}

func TestEmptyKeyTurnsSigningOff(t *testing.T) {
	to := ipcConnection(t)
	to.Key = ""
	serve(t, to, toy{})
	c := connect(t, to).subscribe()
	c.expectReply(c.shell, c.sendCell("print a"), okReply(1))
	c.expectReply(c.shell, c.sendCell("print b"), okReply(2))
}

func TestReplayMemoryIsBounded(t *testing.T) {
	s := newSigner("hmac-sha256", "key")
	for n := range 3 * replayWindow {
		if err := s.remember(strconv.Itoa(n)); err != nil {
			t.Fatalf("signature %d: %v", n, err)
		}
		if old := max(0, n-replayWindow); !errors.Is(s.remember(strconv.Itoa(old)), errReplayed) {
			t.Fatalf("signature %d was forgotten by %d", old, n)
		}
	}
	if kept := len(s.newer) + len(s.older); kept > 2*replayWindow {
		t.Errorf("kept %d signatures", kept)
	}
}

// FuzzDecode reads frames separated by zero bytes. Without a key every input reaches
// the parser, and whatever is accepted must be fit to reply to.
func FuzzDecode(f *testing.F) {
	unsigned := newSession(connection{})
	signed := newSession(connection{SignatureScheme: "hmac-sha256", Key: "key"})
	separator := []byte{0}
	f.Add(bytes.Join(unsigned.encode(message{route: [][]byte{[]byte("route")}, kind: "a_request", content: []byte("{}")}), separator))
	f.Add([]byte(delimiter + "\x00\x00null\x00\x00\x00"))
	f.Add([]byte(delimiter))
	f.Fuzz(func(t *testing.T, input []byte) {
		frames := bytes.Split(input, separator)
		if _, err := signed.decode(frames); err == nil {
			t.Fatal("accepted a message that nobody signed")
		}
		m, err := unsigned.decode(frames)
		if err != nil {
			return
		}
		reply, err := unsigned.decode(unsigned.encode(message{route: m.route, kind: m.kind, parent: m.header, content: m.content}))
		must(t, err)
		if reply.kind != m.kind || !bytes.Equal(reply.parent, m.header) || !bytes.Equal(reply.content, m.content) ||
			!slices.EqualFunc(reply.route, m.route, bytes.Equal) {
			t.Fatalf("%q came back as %q", m, reply)
		}
	})
}
