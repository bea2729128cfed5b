package io.rookery.benchmarks;

import java.io.DataInputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.Node;

/** 1,000 connections to one broker at scale 1: what it costs to open them, to hold them, and to ask on each in turn. */
record ManyConnectionsWorkload() implements Workload {
    private static final int CONNECTIONS = 1000;
    private static final int REQUESTS = 50_000;

    @Override
    public Map<String, Double> run(ClusterUnderTest cluster) throws Exception {
        Node broker = cluster.admin().describeCluster().controller().get();
        List<Socket> sockets = new ArrayList<>();
        try {
            long began = System.nanoTime();
            while (sockets.size() < CONNECTIONS * cluster.scale()) {
                var socket = new Socket(broker.host(), broker.port());
                sockets.add(socket);
                ask(socket);
            }
            double connect = Timing.secondsSince(began);
            askInTurn(sockets);
            double cpuBefore = cluster.cpuSeconds();
            askInTurn(sockets);
            return Map.of(
                    "connect_s",
                    connect,
                    "request_cpu_us",
                    1e6 * (cluster.cpuSeconds() - cpuBefore) / REQUESTS,
                    "connections_idle_cpu_percent",
                    cluster.cpuPercent());
        } finally {
            for (Socket socket : sockets) {
                socket.close();
            }
        }
    }

    private static void askInTurn(List<Socket> sockets) throws IOException {
        for (int index = 0; index < REQUESTS; index++) {
            ask(sockets.get(index % sockets.size()));
        }
    }

    private static void ask(Socket socket) throws IOException {
        // The size, ApiVersions, version 0, a correlation id and no client id.
        socket.getOutputStream().write(new byte[] {0, 0, 0, 10, 0, 18, 0, 0, 0, 0, 0, 1, -1, -1});
        var answer = new DataInputStream(socket.getInputStream());
        answer.readFully(new byte[answer.readInt()]);
    }
}
