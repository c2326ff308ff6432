package dev.quiver.flight.internal;

import io.grpc.ForwardingServerCall.SimpleForwardingServerCall;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.Status;
import org.apache.arrow.memory.OutOfMemoryException;
import org.jspecify.annotations.Nullable;

/** Ends a server's call whose next batch does not fit in memory, and tells both the client and the producer why. */
final class Refusals implements ServerInterceptor {
    private static final Status FULL = Status.RESOURCE_EXHAUSTED.withDescription(
            "The Flight server reached its memory limit while it queued a batch. It should wait for isReady() before"
                    + " putNext(), send smaller batches, or have a higher limit.");

    @Override
    public <Q, R> ServerCall.Listener<Q> interceptCall(
            ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
        return next.startCall(
                call.getMethodDescriptor().getResponseMarshaller() instanceof BatchMarshaller<R> marshaller
                        ? new Call<>(call, marshaller)
                        : call,
                headers);
    }

    private static final class Call<Q, R> extends SimpleForwardingServerCall<Q, R> {
        private final BatchMarshaller<R> marshaller;
        private volatile @Nullable Status refusal;

        Call(ServerCall<Q, R> call, BatchMarshaller<R> marshaller) {
            super(call);
            this.marshaller = marshaller;
        }

        @Override
        public void sendMessage(R message) {
            Status status = refusal;
            if (status == null) {
                try {
                    marshaller.sendCopied(message, super::sendMessage);
                    return;
                } catch (OutOfMemoryException e) {
                    status = FULL.withCause(e);
                    refusal = status;
                    super.close(status, new Metadata());
                }
            }
            throw status.asRuntimeException();
        }

        /** So that a producer that waits for the call to be ready stops waiting. */
        @Override
        public boolean isCancelled() {
            return refusal != null || super.isCancelled();
        }

        @Override
        public void close(Status status, Metadata trailers) {
            if (refusal == null) {
                super.close(status, trailers);
            }
        }
    }
}
