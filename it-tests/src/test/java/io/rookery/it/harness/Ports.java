package io.rookery.it.harness;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.Random;
import java.util.stream.IntStream;

/** Loopback ports below the range that the system hands out, so that a stopped server finds its port still free. */
public final class Ports {
    public static final String HOST = "127.0.0.1";

    /** How far below its Kafka port a broker serves HTTP. */
    public static final int HTTP_BELOW = 1000;

    private Ports() {}

    /** The first of so many consecutive free ports, whose HTTP ports are free too. */
    public static int free(int count) {
        return new Random()
                .ints(10_000, 30_000)
                .filter(first -> IntStream.range(first, first + count)
                        .allMatch(port -> isFree(port) && isFree(port - HTTP_BELOW)))
                .findFirst()
                .orElseThrow();
    }

    public static ServerSocket occupy(int port) throws IOException {
        return new ServerSocket(port, 1, InetAddress.getByName(HOST));
    }

    public static boolean isFree(int port) {
        try {
            occupy(port).close();
            return true;
        } catch (IOException taken) {
            return false;
        }
    }
}
