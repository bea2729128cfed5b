package io.rookery.network.http;

import io.netty.util.NetUtil;
import java.util.Collection;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Judges a Host header. A web page can point a name of its own at loopback, and its browser then sends that name. */
public final class AllowedHosts implements Predicate<String> {
    public static final String REFUSAL =
            "This listener does not answer to that host name. Use localhost, or add the name to rookery.http.allowed.hosts.";

    private static final String ANY = "*";

    private final Set<String> names;

    /** Loopback's own names and addresses are always allowed. */
    public AllowedHosts(Collection<String> names) {
        this.names = names.stream().map(AllowedHosts::host).collect(Collectors.toUnmodifiableSet());
    }

    @Override
    public boolean test(String header) {
        String host = host(header);
        return names.contains(ANY) || names.contains(host) || isLoopback(host);
    }

    /** No site can point an address somewhere else, as it can a name. */
    public static boolean isAddress(String header) {
        String host = host(header);
        return NetUtil.isValidIpV4Address(host) || NetUtil.isValidIpV6Address(host);
    }

    private static boolean isLoopback(String host) {
        return host.equals("localhost")
                || host.endsWith(".localhost")
                || host.matches("[0:]*:0*1")
                || (host.startsWith("127.") && NetUtil.isValidIpV4Address(host));
    }

    /** The port does not count, since a tunnel may have any. */
    private static String host(String authority) {
        return authority
                .strip()
                .toLowerCase(Locale.ROOT)
                .replaceFirst("^\\[(.*)](?::\\d*)?$|^([^:]*):\\d*$", "$1$2")
                .replaceFirst("\\.$", "");
    }
}
