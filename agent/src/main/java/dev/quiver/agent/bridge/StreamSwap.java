package dev.quiver.agent.bridge;

import dev.quiver.agent.FastHook;
import dev.quiver.agent.Swap;
import dev.quiver.internal.StreamChannels;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.reflect.Field;
import java.nio.channels.Channel;
import java.nio.channels.Channels;
import java.util.List;

/**
 * Takes the stream back out of the JDK's channel on it. So it makes no difference whether Arrow called {@link
 * Channels#newChannel}, or the program did.
 */
public final class StreamSwap implements Swap {
    private final Field in = streamOf(Channels.newChannel(InputStream.nullInputStream()), "in");
    private final Field out = streamOf(Channels.newChannel(OutputStream.nullOutputStream()), "out");

    public StreamSwap() throws NoSuchFieldException {}

    @Override
    public List<Class<?>> classesToOpen() {
        return List.of(Channels.class);
    }

    @Override
    public void check() {
        in.setAccessible(true);
        out.setAccessible(true);
    }

    @Override
    public Object swap(FastHook hook, Object channel) {
        Field stream = hook == FastHook.READ_CHANNEL ? in : out;
        if (!stream.getDeclaringClass().isInstance(channel)) {
            return channel;
        }
        try {
            return hook == FastHook.READ_CHANNEL
                    ? StreamChannels.reading((InputStream) stream.get(channel), (Channel) channel)
                    : StreamChannels.writing((OutputStream) stream.get(channel), (Channel) channel);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Field streamOf(Channel channel, String name) throws NoSuchFieldException {
        return channel.getClass().getDeclaredField(name);
    }
}
