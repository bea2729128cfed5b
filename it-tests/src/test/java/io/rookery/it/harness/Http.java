package io.rookery.it.harness;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;

/** Plain requests to loopback ports. */
public final class Http {
    static final HttpClient CLIENT =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    private Http() {}

    public static HttpResponse<String> get(int port, String path) throws IOException, InterruptedException {
        return send(HttpRequest.newBuilder(), port, path);
    }

    public static HttpResponse<String> put(int port, String path, String json)
            throws IOException, InterruptedException {
        var request = HttpRequest.newBuilder()
                .header("Content-Type", "application/json")
                .PUT(HttpRequest.BodyPublishers.ofString(json));
        return send(request, port, path);
    }

    private static HttpResponse<String> send(HttpRequest.Builder request, int port, String path)
            throws IOException, InterruptedException {
        request.uri(URI.create("http://" + Ports.HOST + ":" + port + path)).timeout(Patience.LIMIT);
        return CLIENT.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }
}
