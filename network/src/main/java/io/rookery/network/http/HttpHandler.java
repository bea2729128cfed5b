package io.rookery.network.http;

import io.rookery.network.tls.TlsContext;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;

/** What an HTTP listener serves. It is called on the listener's one thread, so it must not wait. */
public interface HttpHandler {
    /** What the audit log calls this listener. */
    String LISTENER = "HTTP";

    /** An answer. Its bytes are not copied, so nobody may change them. With the status 400, it ends the connection. */
    record Page(int status, String contentType, ByteBuffer body, Map<String, String> headers) {
        public Page(int status, String contentType, ByteBuffer body) {
            this(status, contentType, body, Map.of());
        }

        /** The same, with this one header besides the usual ones. */
        public Page with(String header, String value) {
            return new Page(status, contentType, body, Map.of(header, value));
        }

        public static Page text(int status, String line) {
            return new Page(status, "text/plain; charset=utf-8", StandardCharsets.UTF_8.encode(line + "\n"));
        }
    }

    /** What a connection is encrypted with, and where its handshake is computed. */
    record Tls(TlsContext context, Executor handshakes) {}

    /** Any thread may complete the stage. A page with the status 401 asks for a password. */
    CompletionStage<Page> answer(HttpCall call);

    /** Asked whenever a client wants TLS. Without it, that client is hung up on. */
    default Optional<Tls> tls() {
        return Optional.empty();
    }
}
