package io.rookery.simulator;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.rookery.console.http.HttpRoutes;
import io.rookery.network.http.HttpHandler.Page;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.stream.Collectors;

/** Reads the HTTP routes of one broker of a simulated cluster. */
public final class HttpReader {
    private static final long PAST_THE_CACHE_MILLIS = 1000;

    private final SimulatedCluster cluster;
    private final HttpRoutes site;

    public HttpReader(SimulatedCluster cluster, int broker) {
        this(cluster, broker, new HttpRoutes(true));
    }

    public HttpReader(SimulatedCluster cluster, int broker, HttpRoutes site) {
        this.site = site;
        this.cluster = cluster;
        cluster.broker(broker).console().showOn(site);
    }

    public HttpRoutes site() {
        return site;
    }

    /** The answer reads as "200 Ready.". */
    public String get(String path) {
        Page page = cluster.simulation.resultOf(site.get(path));
        return page.status() + " "
                + StandardCharsets.UTF_8
                        .decode(page.body().duplicate())
                        .toString()
                        .strip();
    }

    /** The value of each series, under its name and labels. */
    public Map<String, Double> metrics() {
        return fresh("/metrics")
                .lines()
                .filter(line -> !line.startsWith("#"))
                .collect(Collectors.toMap(
                        line -> line.substring(0, line.lastIndexOf(' ')),
                        line -> Double.valueOf(line.substring(line.lastIndexOf(' ')))));
    }

    public JsonNode report() throws IOException {
        return new ObjectMapper().readTree(fresh("/page/status.json"));
    }

    private String fresh(String path) {
        cluster.simulation.runFor(PAST_THE_CACHE_MILLIS);
        String answer = get(path);
        assertThat(answer).startsWith("200 ");
        return answer.substring("200 ".length());
    }
}
