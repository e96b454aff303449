"""Tests the installed kernel with Jupyter's own client and conformance suite."""

import os
import signal
import subprocess
import tempfile
import time
import unittest

import jupyter_kernel_test
from jupyter_client.manager import start_new_kernel

FOREVER = "%%c forever\nvolatile int n;\nint main(void) { for (;;) n++; }"


class Conformance(jupyter_kernel_test.KernelTests):
    kernel_name = language_name = "headroom"
    file_extension = ".headroom"
    code_hello_world = "loops hello.c --json"
    code_stderr = "loops hello.c --csv --stdout -"
    code_generate_error = "%%c broken\nint main(void) { oops; }"
    code_execute_result = [{"code": "n = 6\n$n", "result": "6"}, {"code": "m = 7\n$m", "result": "7"}]
    code_display_data = [
        {"code": "programs", "mime": "text/html"},
        {"code": "programs", "mime": "text/plain"},
        {"code": "help loops", "mime": "text/markdown"},
    ]
    code_history_pattern = "n = ?*"
    supported_history_operations = ("tail", "range", "search")
    code_inspect_sample = "loops"
    completion_samples = [{"text": "simu", "matches": {"simulate"}}, {"text": "loops --mod", "matches": {"--model"}}]
    complete_code_samples = ["loops tour", "n = 1", "%%c a\nint main(void) {\n}\n"]
    incomplete_code_samples = ["loops \\", "loops 'a", "%%c a", "%%c a\nint main(void) {\n"]
    invalid_code_samples = ["%%nothing a", "loops\n%%c a"]
    # No command pages its output, or clears a cell's.
    test_pager = test_clear_output = None

    @classmethod
    def setUpClass(cls):
        with open("hello.c", "w") as source:
            source.write('#include <stdio.h>\nint main(void) { fputs("hello, world", stderr); return 1; }\n')
        super().setUpClass()


class Welcome(jupyter_kernel_test.IopubWelcomeTests):
    kernel_name = "headroom"
    support_iopub_welcome = True


class Life(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.temporary = folder.name
        self.manager, self.client = start_new_kernel(kernel_name="headroom", env={**os.environ, "TMPDIR": folder.name})
        self.addCleanup(self.manager.shutdown_kernel, now=True)
        self.addCleanup(self.client.stop_channels)
        self.process = self.manager.provisioner.process

    def run_cell(self, code):
        reply = self.client.execute_interactive(code, output_hook=lambda _: None, timeout=60)
        self.assertEqual(reply["content"]["status"], "ok", reply["content"])

    def children(self):
        """Leaves out the sh that waits to clean up if the kernel is killed."""
        lines = subprocess.check_output(["ps", "-A", "-o", "ppid=", "-o", "comm="], text=True).splitlines()
        processes = [line.split(None, 1) for line in lines]
        return sum(parent == str(self.process.pid) and name.rsplit("/")[-1] != "sh" for parent, name in processes)

    def start_forever(self):
        """Returns once progress has been shown, and then updated where it stands."""
        self.client.execute("loops forever")
        places = {}
        while "update_display_data" not in places:
            message = self.client.get_iopub_msg(timeout=60)
            if "display_data" in message["msg_type"]:
                self.assertNotIn(message["msg_type"], places)
                places[message["msg_type"]] = message["content"]["transient"]["display_id"]
        self.assertEqual(places["update_display_data"], places["display_data"])
        while "events" not in message["content"].get("data", {}).get("text/plain", ""):
            message = self.client.get_iopub_msg(timeout=60)
        self.assertEqual(self.children(), 1)

    def test_interrupts(self):
        self.run_cell(FOREVER)
        for interrupt in (self.manager.interrupt_kernel, lambda: self.process.send_signal(signal.SIGINT)):
            delays = []
            for _ in range(3):  # the best of three, since a busy machine may delay any one
                self.start_forever()
                began = time.perf_counter()
                interrupt()
                reply = self.client.get_shell_msg(timeout=10)["content"]
                delays.append(time.perf_counter() - began)
                self.assertEqual(reply["ename"], "KeyboardInterrupt")
                self.assertEqual(self.children(), 0)
                self.run_cell("")
            self.assertLess(min(delays), 0.2)
        self.manager.shutdown_kernel()
        self.assertEqual(self.process.returncode, 0)

    def test_shutdown_leaves_no_files(self):
        self.ends_cleanly(self.manager.shutdown_kernel)

    def test_termination_leaves_no_files(self):
        self.ends_cleanly(self.process.terminate)

    def ends_cleanly(self, end):
        self.run_cell(FOREVER)
        self.start_forever()
        self.assertTrue(os.listdir(self.temporary))
        end()
        self.process.wait(10)
        self.assertEqual(os.listdir(self.temporary), [])


if __name__ == "__main__":
    result = unittest.main(exit=False).result
    raise SystemExit(not result.wasSuccessful() or bool(result.skipped))
