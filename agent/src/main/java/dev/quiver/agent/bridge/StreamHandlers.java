package dev.quiver.agent.bridge;

import dev.quiver.agent.jvm.Handlers;
import dev.quiver.agent.patch.Site;
import dev.quiver.internal.io.StreamChannels;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;
import org.jspecify.annotations.Nullable;

/** It makes no difference whether Arrow called {@code Channels.newChannel}, or the program did. */
public final class StreamHandlers implements Handlers {
    @Override
    public @Nullable Object handle(Site site, @Nullable Object channel, Object unused) {
        if (channel == null) {
            return null;
        }
        return site == Site.READ_CHANNEL
                ? StreamChannels.reading((ReadableByteChannel) channel)
                : StreamChannels.writing((WritableByteChannel) channel);
    }
}
