package io.rookery.security.oauth;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.network.WebRequest;
import io.rookery.network.WebResponse;
import io.rookery.runtime.Disk;
import io.rookery.runtime.Quoting;
import java.io.IOException;
import java.net.URI;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import javax.net.ssl.SSLSocketFactory;

/**
 * An address of the issuer, or a file that stands for one.
 *
 * @param tls empty for Java's own trust store
 */
public record IssuerEndpoint(URI address, Optional<SSLSocketFactory> tls, int connectMillis, int readMillis) {
    private static final int MAX_FILE_BYTES = 1 << 20;

    public boolean isFile() {
        return address.getScheme().equalsIgnoreCase("file");
    }

    /** It waits for the disk. */
    public String readFile(Disk disk) throws IOException {
        Path file = Path.of(address.getPath());
        if (disk.status(file)
                .filter(status -> status.isDirectory() || status.size() > MAX_FILE_BYTES)
                .isPresent()) {
            throw new IOException("it is a directory, or larger than 1 MiB");
        }
        try {
            return new String(disk.readAll(file).orElseThrow(() -> new IOException("there is no such file")), UTF_8)
                    .replaceFirst("^\\x{FEFF}", "");
        } catch (AccessDeniedException denied) {
            throw new IOException("this user may not read it", denied);
        }
    }

    /** What cannot be had is an {@link IOException}. For a file, it waits for the disk. */
    CompletionStage<String> read(OAuthContext context) {
        if (!isFile()) {
            return send(context, Map.of(), Optional.empty()).thenApply(IssuerEndpoint::bodyOf);
        }
        try {
            return completedFuture(readFile(context.disk()));
        } catch (IOException unreadable) {
            return CompletableFuture.failedStage(unreadable);
        }
    }

    CompletionStage<WebResponse> send(OAuthContext context, Map<String, String> headers, Optional<String> form) {
        Map<String, String> all = new TreeMap<>(headers);
        all.put("Accept", "application/json, */*;q=0.5");
        return context.web().fetch(new WebRequest(address, all, form, tls, connectMillis, readMillis));
    }

    static String bodyOf(WebResponse response) {
        if (!response.isSuccess()) {
            throw unusable("the answer has " + response);
        }
        return response.body();
    }

    /** Fails a stage with an {@link IOException}. The reason never quotes what was read, which may be a secret. */
    static CompletionException unusable(String reason) {
        return new CompletionException(new IOException(reason));
    }

    /** Without a user and a query, which may be secrets. */
    @Override
    public String toString() {
        return Quoting.quote(address.toString().replaceFirst("//[^/]*@", "//").replaceFirst("[?#].*", ""));
    }
}
