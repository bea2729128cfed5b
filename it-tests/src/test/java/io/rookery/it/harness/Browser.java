package io.rookery.it.harness;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.WebSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;

/** One tab of a headless Chromium, driven through its DevTools port. */
public final class Browser implements AutoCloseable {
    private final ObjectMapper json = new ObjectMapper();
    private final Map<Integer, CompletableFuture<JsonNode>> answers = new ConcurrentHashMap<>();
    private final List<String> complaints = new CopyOnWriteArrayList<>();
    private final Child process;
    private final WebSocket socket;
    private int commands;

    public Browser(String program, Children children, Path profile) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                program,
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--remote-debugging-port=0",
                "--user-data-dir=" + profile,
                "about:blank"));
        if (System.getProperty("user.name").equals("root")) {
            command.add("--no-sandbox");
        }
        process = children.start("chromium", command.toArray(String[]::new));
        String tab = Patience.waitFor("a tab").ignoreExceptions().until(() -> tabOf(profile), Objects::nonNull);
        socket = Http.CLIENT
                .newWebSocketBuilder()
                .buildAsync(URI.create(tab), new Inbox())
                .get();
        send("Log.enable", Map.of());
        send("Runtime.enable", Map.of());
        // The tests' brokers have certificates from an authority that is made on the spot.
        send("Security.setIgnoreCertificateErrors", Map.of("ignore", true));
        send("Emulation.setFocusEmulationEnabled", Map.of("enabled", true));
    }

    public void open(String address) throws Exception {
        send("Page.navigate", Map.of("url", address));
    }

    /** The expression's value as text, once it has settled. */
    public String evaluate(String expression) throws Exception {
        JsonNode answer =
                send("Runtime.evaluate", Map.of("expression", expression, "returnByValue", true, "awaitPromise", true));
        assertThat(answer.get("exceptionDetails")).isNull();
        return answer.at("/result/value").asText();
    }

    /** Runs the script in each page that is loaded from now on, before its own. */
    public void beforeEachPage(String script) throws Exception {
        send("Page.enable", Map.of());
        send("Page.addScriptToEvaluateOnNewDocument", Map.of("source", script));
    }

    public void resize(int width, int height, int scale) throws Exception {
        send(
                "Emulation.setDeviceMetricsOverride",
                Map.of("width", width, "height", height, "deviceScaleFactor", scale, "mobile", false));
        send("Emulation.setScrollbarsHidden", Map.of("hidden", true));
    }

    /** The scheme is light or dark. */
    public void prefer(String scheme) throws Exception {
        send(
                "Emulation.setEmulatedMedia",
                Map.of("features", List.of(Map.of("name", "prefers-color-scheme", "value", scheme))));
    }

    /** The type is mouseMoved, mousePressed or mouseReleased. */
    public void mouse(String type, double x, double y) throws Exception {
        String button = type.equals("mouseMoved") ? "none" : "left";
        send("Input.dispatchMouseEvent", Map.of("type", type, "x", x, "y", y, "button", button, "clickCount", 1));
    }

    public void type(String text) throws Exception {
        send("Input.insertText", Map.of("text", text));
    }

    /** Enter, Tab, Escape or /. */
    public void press(String key) throws Exception {
        int code = Map.of("Enter", 13, "Tab", 9, "Escape", 27, "/", 191).get(key);
        String text = Map.of("Enter", "\r", "/", "/").getOrDefault(key, "");
        send(
                "Input.dispatchKeyEvent",
                Map.of("type", "keyDown", "key", key, "windowsVirtualKeyCode", code, "text", text));
        send("Input.dispatchKeyEvent", Map.of("type", "keyUp", "key", key, "windowsVirtualKeyCode", code));
    }

    public void screenshot(Path file) throws Exception {
        Files.createDirectories(file.getParent());
        Files.write(file, send("Page.captureScreenshot", Map.of()).get("data").binaryValue());
    }

    /** What the console has shown: errors of scripts, failed loads and breaches of the security policy. */
    public List<String> complaints() {
        return complaints;
    }

    @Override
    public void close() {
        socket.abort();
        process.stop();
    }

    private String tabOf(Path profile) throws Exception {
        int port = Integer.parseInt(
                Files.readAllLines(profile.resolve("DevToolsActivePort")).get(0));
        return json.readTree(Http.get(port, "/json/list").body())
                .valueStream()
                .filter(target -> target.get("type").asText().equals("page"))
                .findFirst()
                .orElseThrow()
                .get("webSocketDebuggerUrl")
                .asText();
    }

    private synchronized JsonNode send(String method, Map<String, Object> parameters) throws Exception {
        var answer = new CompletableFuture<JsonNode>();
        answers.put(++commands, answer);
        socket.sendText(json.writeValueAsString(Map.of("id", commands, "method", method, "params", parameters)), true)
                .get();
        return answer.get(Patience.LIMIT.toSeconds(), TimeUnit.SECONDS).path("result");
    }

    private final class Inbox implements WebSocket.Listener {
        private final StringBuilder message = new StringBuilder();

        @Override
        public CompletionStage<?> onText(WebSocket from, CharSequence part, boolean last) {
            message.append(part);
            if (last) {
                receive(message.toString());
                message.setLength(0);
            }
            from.request(1);
            return completedFuture(null);
        }

        private void receive(String text) {
            try {
                JsonNode received = json.readTree(text);
                if (received.has("id")) {
                    answers.remove(received.get("id").asInt()).complete(received);
                } else if (Set.of("Log.entryAdded", "Runtime.exceptionThrown")
                        .contains(received.path("method").asText())) {
                    complaints.add(text);
                }
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
    }
}
