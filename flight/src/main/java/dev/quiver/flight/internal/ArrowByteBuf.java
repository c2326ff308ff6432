package dev.quiver.flight.internal;

import dev.quiver.flight.internal.ArrowByteBufAllocator.Loan;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.UnpooledDirectByteBuf;
import io.netty.util.internal.CleanableDirectBuffer;
import java.nio.ByteBuffer;

/** A Netty buffer on a loan. To change its capacity, Netty asks for new memory, which is another loan, and copies. */
final class ArrowByteBuf extends UnpooledDirectByteBuf {
    private final ArrowByteBufAllocator lender;
    private Loan loan;

    ArrowByteBuf(ArrowByteBufAllocator lender, Loan loan, int mostBytes) {
        super(lender, loan.view(), mostBytes);
        this.lender = lender;
        this.loan = loan;
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public ByteBuf capacity(int bytes) {
        Loan before = loan;
        super.capacity(bytes);
        if (loan != before) {
            before.repay().run();
        }
        return this;
    }

    /** What Netty 4.1 calls. */
    @Override
    @SuppressWarnings("deprecation")
    protected ByteBuffer allocateDirect(int bytes) {
        loan = lender.borrow(bytes);
        return loan.view();
    }

    /** What Netty 4.2 calls. */
    @Override
    protected CleanableDirectBuffer allocateDirectBuffer(int bytes) {
        return Borrowed.of(allocateDirect(bytes));
    }

    @Override
    @SuppressWarnings("deprecation")
    protected void freeDirect(ByteBuffer view) {
        // The loan is repaid instead.
    }

    @Override
    protected void deallocate() {
        super.deallocate();
        loan.repay().run();
    }

    private record Borrowed(ByteBuffer buffer) implements CleanableDirectBuffer {
        /** Keeps the verifier of the class above from loading an interface that Netty 4.1 lacks. */
        static CleanableDirectBuffer of(ByteBuffer view) {
            return new Borrowed(view);
        }

        @Override
        public void clean() {
            // The loan is repaid instead.
        }
    }
}
