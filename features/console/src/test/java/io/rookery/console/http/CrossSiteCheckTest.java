package io.rookery.console.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.console.route.ConsoleMode;
import io.rookery.network.Peer;
import io.rookery.network.http.HttpCall;
import io.rookery.network.http.HttpHandler.Page;
import io.rookery.protocol.Bytes;
import io.rookery.settings.BrokerSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CrossSiteCheckTest {
    /** The words after the method and the path are headers; "own" stands for those that the console's page adds. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            WRITE  | POST /page/api/seek own                                                       | 0
            WRITE  | POST /page/api/seek own sec-fetch-site:same-origin origin:https://proxy.example | 0
            WRITE  | POST /page/api/seek own origin:http://localhost:8092                          | 0
            WRITE  | POST /page/api/seek own origin:http://localhost:3000                          | 403
            WRITE  | POST /page/api/seek own origin:null                                           | 403
            WRITE  | POST /page/api/seek own sec-fetch-site:same-site                              | 403
            WRITE  | POST /page/api/seek own sec-fetch-site:cross-site sec-fetch-dest:document     | 403
            WRITE  | POST /page/api/seek content-type:application/json                             | 403
            WRITE  | POST /page/api/seek own content-type:text/plain                               | 415
            WRITE  | POST /page/api/seek own content-type:text/plain;application/json              | 415
            READ   | GET /page/api/record                                                          | 403
            READ   | GET /page/api/record own sec-fetch-site:cross-site sec-fetch-dest:document    | 403
            READ   | GET / sec-fetch-site:cross-site sec-fetch-dest:document                       | 0
            READ   | GET / sec-fetch-site:cross-site sec-fetch-dest:iframe                         | 403
            STATUS | GET /page/status.json sec-fetch-site:cross-site sec-fetch-dest:script         | 403
            STATUS | GET /metrics origin:http://other.example                                      | 403
            STATUS | GET /page/status.json host:other.example                                      | 0
            READ   | GET /page/status.json host:other.example                                      | 403
            READ   | GET /page/api/record own host:other.example sec-fetch-site:same-origin        | 403
            READ   | GET /page/api/record own host:broker-1.example:8092                           | 0
            READ   | GET /page/api/record own host:192.0.2.1:8092                                  | 0
            READ   | GET /page/api/record own host:[2001:db8::1]:8092                              | 0
            READ   | GET /metrics host:other.example                                               | 0
            READ   | GET /health/ready host:other.example                                          | 0
            """)
    void onlyTheConsolesOwnPageAndProgramsGetThrough(ConsoleMode mode, String request, int refusal) {
        List<String> words = List.of(request.split(" "));
        Map<String, String> headers = new HashMap<>(Map.of("host", "localhost:8092"));
        for (String word : words.subList(2, words.size())) {
            String[] header = word.split(":", 2);
            headers.putAll(
                    word.equals("own")
                            ? Map.of("x-requested-with", "console", "content-type", "application/json")
                            : Map.of(header[0], header[1]));
        }
        var call = new HttpCall(
                words.get(0),
                words.get(1),
                Map.of(),
                headers,
                Bytes.EMPTY,
                new Peer("HTTP", "127.0.0.1", Runnable::run),
                false,
                Optional.empty(),
                Optional.empty());
        HttpPolicy policy = HttpPolicy.of(BrokerSettings.of(Map.of(
                "zookeeper.connect", "localhost:2181",
                "advertised.listeners", "PLAINTEXT://broker-1.example:9092",
                "rookery.http.listener", ":8092",
                "rookery.http.console", mode.name().toLowerCase(Locale.ROOT))));

        assertThat(CrossSiteCheck.refusal(call, policy).map(Page::status).orElse(0))
                .isEqualTo(refusal);
    }
}
