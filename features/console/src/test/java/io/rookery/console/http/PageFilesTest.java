package io.rookery.console.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PageFilesTest {
    private static final Pattern REFERENCE = Pattern.compile("(?:from '|src=\"|<link [^>]*href=\")([^'\"]+)");

    @Test
    void everythingThatThePageLoadsIsServedByTheBroker() {
        Set<URI> seen = new HashSet<>();
        Deque<URI> wanted = new ArrayDeque<>(List.of(URI.create("/")));
        while (!wanted.isEmpty()) {
            URI file = wanted.remove();
            if (seen.add(file)) {
                assertThat(PageFiles.find(file.toString())).as(file.toString()).isPresent();
                String text = UTF_8.decode(
                                PageFiles.find(file.toString()).orElseThrow().body())
                        .toString();
                if (!file.getPath().startsWith("/page/lib/")) {
                    REFERENCE.matcher(text).results().forEach(found -> wanted.add(file.resolve(found.group(1))));
                }
            }
        }

        assertThat(seen).contains(URI.create("/page/lib/uplot.js"), URI.create("/page/actions/seek-group.js"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"/page/../http/PageFiles.class", "/page/core/../main.js", "/page/missing.js", "/page/core/"})
    void nothingElseIs(String path) {
        assertThat(PageFiles.find(path)).isEmpty();
    }
}
