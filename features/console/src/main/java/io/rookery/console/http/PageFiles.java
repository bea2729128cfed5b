package io.rookery.console.http;

import io.rookery.network.http.HttpHandler.Page;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The files of the web page: its own, and those of its two libraries. They are read when a browser asks. */
final class PageFiles {
    private static final String OWN = "io/rookery/console/page/";
    private static final Pattern OWN_FILE = Pattern.compile("/page/((?:[a-z]+/)?[a-z-]+\\.(?:js|css|svg))");
    // Whole strings, so that the test kit's build can relocate them. The versions are those of the module's pom.
    private static final Map<String, String> LIBRARIES = Map.of(
            "/page/lib/preact.js", "META-INF/resources/webjars/preact/10.26.4/dist/preact.umd.js",
            "/page/lib/preact-hooks.js", "META-INF/resources/webjars/preact/10.26.4/hooks/dist/hooks.umd.js",
            "/page/lib/uplot.js", "META-INF/resources/webjars/uplot/1.6.30/dist/uPlot.iife.min.js",
            "/page/lib/uplot.css", "META-INF/resources/webjars/uplot/1.6.30/dist/uPlot.min.css");
    private static final Map<String, String> TYPES =
            Map.of("html", "text/html", "js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

    private PageFiles() {}

    static Optional<Page> find(String path) {
        if (path.equals("/")) {
            return read(OWN + "index.html");
        }
        Matcher own = OWN_FILE.matcher(path);
        return own.matches() ? read(LIBRARIES.getOrDefault(path, OWN + own.group(1))) : Optional.empty();
    }

    private static Optional<Page> read(String resource) {
        try (var bytes = PageFiles.class.getClassLoader().getResourceAsStream(resource)) {
            String type = TYPES.get(resource.substring(resource.lastIndexOf('.') + 1)) + "; charset=utf-8";
            return bytes == null
                    ? Optional.empty()
                    : Optional.of(new Page(200, type, ByteBuffer.wrap(bytes.readAllBytes())));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
