"""Two attached clients pass data through GM, with IBSet and IBWait as the handshake.

It needs only stubs generated from proto/, and a server (`vnpu serve`):

    mkdir stubs
    protoc -Iproto --python_out=stubs --grpc_out=stubs \\
        --plugin=protoc-gen-grpc="$(command -v grpc_python_plugin)" proto/vnpu/v1/*.proto
    PYTHONPATH=stubs /usr/bin/python3 examples/python/handoff.py [HOST:PORT]
"""
import concurrent.futures
import os
import struct
import sys

import grpc
from vnpu.v1 import device_pb2, instruction_pb2, npu_pb2, npu_pb2_grpc
from vnpu.v1.instruction_pb2 import Instruction, Operand

VALUES = (3, 1, 4, 1, 5, 9, 2, 6)
LAYOUT = struct.Struct(f"<{len(VALUES)}i")
UB = Operand(memory=instruction_pb2.UB)


def copy(destination: Operand, source: Operand) -> Instruction:
    return Instruction(
        copy=Instruction.Copy(destination=destination, source=source, bytes=LAYOUT.size))


def move(npu: npu_pb2_grpc.NpuStub, client: str, destination: Operand, source: Operand) -> None:
    """Posts a copy from GM to GM, by way of UB."""
    flag = Instruction.Flag(event=instruction_pb2.MTE2_MTE3, event_id=0)
    batch = npu_pb2.ExecuteRequest(client=client, acknowledge=True, instructions=[
        copy(UB, source),
        Instruction(set_flag=flag),
        Instruction(wait_flag=flag),
        copy(destination, UB),
    ])
    for response in npu.Execute(iter([batch])):
        if response.code != 0:
            raise RuntimeError(response.message)


def produce(npu: npu_pb2_grpc.NpuStub, device: str, source: Operand, mailbox: Operand) -> None:
    client = npu.Attach(npu_pb2.AttachRequest(device=device, core=0)).client
    move(npu, client, mailbox, source)
    npu.IBSet(npu_pb2.SlotRequest(client=client, block_idx=0, event_id=0))
    npu.Finish(npu_pb2.FinishRequest(client=client))


def consume(npu: npu_pb2_grpc.NpuStub, device: str, mailbox: Operand, result: Operand) -> None:
    client = npu.Attach(npu_pb2.AttachRequest(device=device, core=1)).client
    npu.IBWait(npu_pb2.SlotRequest(client=client, block_idx=0, event_id=0))
    move(npu, client, result, mailbox)
    npu.Finish(npu_pb2.FinishRequest(client=client))


def play(npu: npu_pb2_grpc.NpuStub, device: str) -> int:
    request = npu_pb2.AllocateRequest(device=device, size=LAYOUT.size)
    source, mailbox, result = (Operand(allocation=npu.Allocate(request).id) for _ in range(3))
    npu.WriteMemory(npu_pb2.WriteMemoryRequest(
        device=device, allocation=source.allocation, data=LAYOUT.pack(*VALUES)))

    spec = device_pb2.LaunchSpec(blocks=2, roster=device_pb2.Roster(all_cores=True))
    npu.StartLaunch(npu_pb2.StartLaunchRequest(device=device, spec=spec))
    with concurrent.futures.ThreadPoolExecutor() as pool:
        for core in [pool.submit(consume, npu, device, mailbox, result),
                     pool.submit(produce, npu, device, source, mailbox)]:
            core.result()

    findings = npu.AwaitReport(npu_pb2.LaunchRequest(device=device)).findings
    for finding in findings:
        print(f"{finding.severity}: {finding.message} [{finding.kind}]")
    data = npu.ReadMemory(npu_pb2.ReadMemoryRequest(
        device=device, allocation=result.allocation, size=LAYOUT.size)).data
    print("core 1 received", *LAYOUT.unpack(data))
    return 1 if findings else 0


def main() -> int:
    address = sys.argv[1] if len(sys.argv) > 1 else os.getenv("VNPU_SERVER", "127.0.0.1:50051")
    # Otherwise gRPC would send even loopback traffic to the shell's http_proxy.
    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        npu = npu_pb2_grpc.NpuStub(channel)
        device = npu.CreateDevice(npu_pb2.CreateDeviceRequest()).name
        try:
            return play(npu, device)
        finally:
            npu.DeleteDevice(npu_pb2.DeviceRequest(device=device))


if __name__ == "__main__":
    sys.exit(main())
