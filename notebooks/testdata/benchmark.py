"""Times headroom's kernel beside ipykernel, through one client, taking turns."""

import statistics
import time

from jupyter_client import KernelManager

STARTS, CELLS = 11, 200
TRIVIAL = "n = 1"


def round_trip(client, code):
    """From sending a cell until both its reply and the kernel's idle have come."""
    began = time.perf_counter()
    sent = client.execute(code)
    reply = client.get_shell_msg(timeout=60)
    assert reply["content"]["status"] == "ok", reply
    while True:
        message = client.get_iopub_msg(timeout=60)
        if message["parent_header"].get("msg_id") == sent and message["content"].get("execution_state") == "idle":
            return time.perf_counter() - began


def measure(name):
    manager = KernelManager(kernel_name=name)
    began = time.perf_counter()
    manager.start_kernel()
    client = manager.client()
    client.start_channels(hb=False)
    client.kernel_info(reply=True, timeout=60)
    times = {"first reply": time.perf_counter() - began}
    client.wait_for_ready(60)
    times["trivial cell"] = statistics.median(round_trip(client, TRIVIAL) for _ in range(CELLS))
    if name == "headroom":
        for question in ("loops tour", "report tour"):
            round_trip(client, question)
            times[f"{question}, repeated"] = statistics.median(round_trip(client, question) for _ in range(9))
    client.stop_channels()
    manager.shutdown_kernel()
    return times


def main():
    runs = [{name: measure(name) for name in ("headroom", "python3")} for _ in range(STARTS)]
    print(f"{'median, ms':24}{'headroom':>10}{'ipykernel':>11}{'ratio':>7}")
    for what in runs[0]["headroom"]:
        ours, theirs = (1000 * statistics.median(run[name].get(what, 0) for run in runs) for name in runs[0])
        print(f"{what:24}{ours:10.2f}" + (f"{theirs:11.2f}{theirs / ours:7.1f}" if theirs else ""))


if __name__ == "__main__":
    main()
