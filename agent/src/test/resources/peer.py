"""pyarrow's end of the calls in program.Flights. Takes batches, rows, a role, and perhaps a certificate and its key."""

import pathlib
import sys

import pyarrow as pa
import pyarrow.flight as flight

batches, rows, role = int(sys.argv[1]), int(sys.argv[2]), sys.argv[3]
tls = [pathlib.Path(name).read_bytes() for name in sys.argv[4:]]
address = ("grpc+tls" if tls else "grpc") + "://127.0.0.1:"
numbers = pa.table({"n": pa.array(range(batches * rows), pa.int64())})


def verdict(table):
    return f"{len(table)} in order" if table.equals(numbers) else "wrong"


class Server(flight.FlightServerBase):
    def do_get(self, context, ticket):
        return flight.GeneratorStream(numbers.schema, numbers.to_batches(rows))

    def do_put(self, context, descriptor, reader, writer):
        writer.write(pa.py_buffer(verdict(reader.read_all()).encode()))


if role == "serve":
    with Server(address + "0", tls_certificates=[tls] if tls else None) as server:
        print(server.port, flush=True)
        sys.stdin.read()
else:
    with flight.connect(address + role, tls_root_certs=tls[0] if tls else None) as client:
        cancelled = client.do_get(flight.Ticket(b""))
        cancelled.read_chunk()
        cancelled.cancel()
        print("DoGet", verdict(client.do_get(flight.Ticket(b"")).read_all()))
        writer, replies = client.do_put(flight.FlightDescriptor.for_path("n"), numbers.schema)
        writer.write_table(numbers, rows)
        writer.done_writing()
        print("DoPut", replies.read().to_pybytes().decode())
        writer.close()
