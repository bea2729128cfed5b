package io.rookery.network;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.CompletionStage;

/** What an HTTP listener serves. It is called on the listener's one thread, so it must not wait. */
public interface Site {
    /** An answer. Its bytes are not copied, so nobody may change them. */
    record Page(int status, String contentType, ByteBuffer body) {
        public static Page text(int status, String line) {
            return new Page(status, "text/plain; charset=utf-8", StandardCharsets.UTF_8.encode(line + "\n"));
        }
    }

    /** The path has no query. Any thread may complete the stage. */
    CompletionStage<Page> get(String path);
}
