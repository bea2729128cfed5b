package io.rookery.benchmarks.cluster;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** The one address that anything here listens on or connects to. */
public final class Loopback {
    public static final String HOST = "127.0.0.1";

    // Below the ports that the kernel gives to clients, so that a broker that restarts finds its own still free.
    private static final int LOWEST_PORT = 20_000;
    private static final int HIGHEST_PORT = 32_000;

    private Loopback() {}

    public static String address(int port) {
        return HOST + ":" + port;
    }

    static InetSocketAddress socketAddress(int port) {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }

    static List<Integer> freePorts(int count) {
        return ThreadLocalRandom.current()
                .ints(LOWEST_PORT, HIGHEST_PORT)
                .distinct()
                .filter(Loopback::isFree)
                .limit(count)
                .boxed()
                .toList();
    }

    static boolean accepts(int port) {
        try (var socket = new Socket()) {
            socket.connect(socketAddress(port));
            return true;
        } catch (IOException refused) {
            return false;
        }
    }

    private static boolean isFree(int port) {
        try (var socket = new ServerSocket()) {
            socket.bind(socketAddress(port));
            return true;
        } catch (IOException taken) {
            return false;
        }
    }
}
