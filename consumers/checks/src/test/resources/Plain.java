import dev.quiver.pools.ByteBufferPool;
import dev.quiver.pools.netty.PoolByteBufAllocator;
import io.netty.buffer.ByteBuf;
import java.lang.management.ManagementFactory;
import javax.management.ObjectName;

/** Uses one of the two adapters with no Arrow, and leaks a buffer of 3,000 bytes. */
public class Plain {
    public static void main(String[] args) throws Exception {
        if (args[0].equals("netty")) {
            Netty.run(args[1]);
        } else {
            ByteBufferPool pool = ByteBufferPool.create(args[1]);
            pool.acquire(1 << 20).close();
            pool.acquire(3000);
            try {
                pool.acquire(100 << 20);
            } catch (RuntimeException e) {
                System.out.println(e.getClass().getSimpleName());
            }
        }
        for (ObjectName bean :
                ManagementFactory.getPlatformMBeanServer().queryNames(new ObjectName("dev.quiver:*"), null)) {
            System.out.println("refusals " + ManagementFactory.getPlatformMBeanServer().getAttribute(bean, "Refusals"));
        }
    }

    static class Netty {
        static void run(String spec) {
            try (PoolByteBufAllocator pool = PoolByteBufAllocator.create(spec)) {
                ByteBuf buffer = pool.buffer();
                for (int value = 0; value < 1 << 20; value++) {
                    buffer.writeInt(value);
                }
                System.out.println("last " + buffer.getInt(buffer.writerIndex() - 4));
                buffer.release();
                pool.buffer(3000);
                try {
                    pool.buffer(100 << 20);
                } catch (OutOfMemoryError e) {
                    System.out.println(e.getClass().getSimpleName());
                }
            }
        }
    }
}
