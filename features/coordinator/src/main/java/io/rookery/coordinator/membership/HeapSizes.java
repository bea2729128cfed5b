package io.rookery.coordinator.membership;

import io.rookery.protocol.message.JoinGroupRequest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Roughly how many bytes of heap the parts of a group take. */
public final class HeapSizes {
    /** Besides its id, its members and its offsets. */
    public static final int GROUP = 500;
    /** Besides its names, its subscription and its assignment. */
    public static final int MEMBER = 400;
    /** One that a member of a KIP-848 group holds or is to get. */
    public static final int PARTITION = 60;

    private static final int SMALL_OBJECT = 48;

    private HeapSizes() {}

    public static long of(@Nullable String text) {
        if (text == null) {
            return 0;
        }
        // One character beyond Latin-1 makes them all take two bytes.
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) > 0xff) {
                return SMALL_OBJECT + 2L * text.length();
            }
        }
        return (long) SMALL_OBJECT + text.length();
    }

    public static long ofTopics(@Nullable List<String> topics) {
        return topics == null ? 0 : topics.stream().mapToLong(HeapSizes::of).sum();
    }

    public static long ofProtocols(List<JoinGroupRequest.Protocol> protocols) {
        return protocols.stream()
                .mapToLong(protocol ->
                        SMALL_OBJECT + of(protocol.name()) + protocol.metadata().size())
                .sum();
    }
}
