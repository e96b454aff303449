// This file is what the kernel broadcasts to every client, on the iopub channel.

package jupyter

import "encoding/json"

// publish broadcasts a message on behalf of the request whose header is parent.
func (k *kernel) publish(parent json.RawMessage, kind string, content json.RawMessage) {
	topic := "kernel." + k.session.id + "." + kind
	k.iopub.Publish(k.session.encode(message{route: [][]byte{[]byte(topic)}, kind: kind, parent: parent, content: content}))
}

func (k *kernel) publishStatus(parent json.RawMessage, state string) {
	k.publish(parent, "status", encodeJSON(map[string]string{"execution_state": state}))
}

// welcome tells a client that its subscription has taken effect. Its topic is the
// subscription itself, or the client's own filter would discard it.
func (k *kernel) welcome(subscription string) [][]byte {
	return k.session.encode(message{
		route:   [][]byte{[]byte(subscription)},
		kind:    "iopub_welcome",
		content: encodeJSON(map[string]string{"subscription": subscription}),
	})
}
