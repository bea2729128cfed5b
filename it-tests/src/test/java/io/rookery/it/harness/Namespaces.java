package io.rookery.it.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A network namespace for each machine, joined by a bridge in ZooKeeper's. The test's own namespace gets one link to
 * that bridge and no rule, so its clients reach every machine through every cut.
 */
public final class Namespaces implements Machines, AutoCloseable {
    private static final int CLIENT = 200;

    private final String ip = Programs.require("ip");
    private final String nft = Programs.require("nft");
    private final Random random = new Random();
    private final String prefix = "rookery%06x".formatted(random.nextInt(1 << 24));
    private final Deque<String> undoing = new ArrayDeque<>();
    private String subnet;

    /** Skips the test if this user may not make namespaces. Close it even if this fails. */
    public void create(List<Integer> brokers) throws IOException {
        assumeTrue(
                start("", ip, "netns", "add", name(ZOOKEEPER)).onExit().join().exitValue() == 0,
                "Run this test as root, where network namespaces can be made.");
        undoing.push("netns delete " + name(ZOOKEEPER));
        do {
            // Set aside for tests of networks, so no real host is there.
            subnet = "198.18." + random.nextInt(256) + ".";
        } while (NetworkInterface.getByInetAddress(InetAddress.getByName(host(CLIENT))) != null);
        ip("-n " + name(ZOOKEEPER) + " link add hub type bridge");
        bringUp("-n " + name(ZOOKEEPER), "hub", ZOOKEEPER);
        ip("-n " + name(ZOOKEEPER) + " link set lo up");
        plugIn("", prefix, CLIENT);
        undoing.push("link delete " + prefix);
        for (int broker : brokers) {
            ip("netns add " + name(broker));
            undoing.push("netns delete " + name(broker));
            ip("-n " + name(broker) + " link set lo up");
            plugIn("-n " + name(broker), "wire", broker);
        }
    }

    @Override
    public String host(int machine) {
        return subnet + (machine + 1);
    }

    @Override
    public String[] command(int machine, List<String> command) {
        return Stream.concat(Stream.of(ip, "netns", "exec", name(machine)), command.stream())
                .toArray(String[]::new);
    }

    /** Drops every packet between the machine and the others, from one instant on. */
    public void cut(int machine, IntStream others) throws IOException {
        String hosts = others.mapToObj(this::host).collect(Collectors.joining(", "));
        run("""
                table ip cut {
                    chain inbound { type filter hook input priority 0; ip saddr { %s } drop; }
                    chain outbound { type filter hook postrouting priority 0; ip daddr { %s } drop; }
                }
                """.formatted(hosts, hosts), command(machine, List.of(nft, "--file", "-")));
    }

    /** Drops what the machine sends to the others beyond a few packets a second. */
    public void choke(int machine, IntStream others) throws IOException {
        String hosts = others.mapToObj(this::host).collect(Collectors.joining(", "));
        run("""
                table ip cut {
                    chain outbound { type filter hook postrouting priority 0; ip daddr { %s } limit rate over 4 kbytes/second drop; }
                }
                """.formatted(hosts), command(machine, List.of(nft, "--file", "-")));
    }

    public void heal(int machine) throws IOException {
        run("", command(machine, List.of(nft, "delete", "table", "ip", "cut")));
    }

    @Override
    public void close() throws IOException {
        while (!undoing.isEmpty()) {
            ip(undoing.pop());
        }
    }

    private void plugIn(String where, String device, int machine) throws IOException {
        ip("%s link add %s type veth peer name port%d netns %s".formatted(where, device, machine, name(ZOOKEEPER)));
        ip("-n %s link set port%d master hub up".formatted(name(ZOOKEEPER), machine));
        bringUp(where, device, machine);
    }

    private void bringUp(String where, String device, int machine) throws IOException {
        ip("%s address add %s/24 dev %s".formatted(where, host(machine), device));
        ip("%s link set %s up".formatted(where, device));
    }

    private String name(int machine) {
        return prefix + "-" + machine;
    }

    private void ip(String arguments) throws IOException {
        run(
                "",
                Stream.concat(Stream.of(ip), Stream.of(arguments.strip().split(" ")))
                        .toArray(String[]::new));
    }

    private static void run(String input, String... command) throws IOException {
        Process process = start(input, command);
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.onExit().join().exitValue())
                .as("%s: %s", String.join(" ", command), output)
                .isZero();
    }

    private static Process start(String input, String... command) throws IOException {
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        try (OutputStream stream = process.getOutputStream()) {
            stream.write(input.getBytes(UTF_8));
        }
        return process;
    }
}
