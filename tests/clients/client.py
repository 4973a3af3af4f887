"""Checks a model on a racewalk server on this machine, and prints the verdict and each error's trace.

    python -m grpc_tools.protoc -I proto --python_out=. --grpc_python_out=. proto/racewalk/v1/*.proto
    PYTHONPATH=. python client.py 127.0.0.1:7223 model.pml      # with RACEWALK_TOKEN set
"""

import os
import sys
import uuid
from pathlib import Path

import grpc
from racewalk.v1 import checker_pb2, checker_pb2_grpc, job_pb2, result_pb2

address, model = sys.argv[1:]
token = [("authorization", "Bearer " + os.environ["RACEWALK_TOKEN"])]
# For another machine: grpc.secure_channel(address, grpc.ssl_channel_credentials())
checker = checker_pb2_grpc.CheckerStub(grpc.insecure_channel(address))

source = job_pb2.Input(main=model, files=[job_pb2.File(path=model, content=Path(model).read_bytes())])
request = checker_pb2.SubmitJobRequest(input=source, request_id=str(uuid.uuid4()))
job = checker.SubmitJob(request, metadata=token).job_id

*_, last = checker.WatchJob(checker_pb2.WatchJobRequest(job_id=job), metadata=token)
if not last.finished.HasField("answer"):
    sys.exit(f"no verdict: {last.finished}")
print(result_pb2.Verdict.Name(last.finished.answer.verdict))

for part in checker.GetResult(checker_pb2.GetResultRequest(job_id=job), metadata=token):
    if part.HasField("error"):
        print(part.error.message)
    for action in part.step.actions:
        print(f"  {action.process} {action.pid}: {action.statement}")
