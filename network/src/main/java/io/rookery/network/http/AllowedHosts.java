package io.rookery.network.http;

import io.netty.util.NetUtil;
import java.util.Collection;
import java.util.Locale;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Judges a Host header. A web page can point a name of its own at loopback, and its browser then sends that name. */
final class AllowedHosts implements Predicate<String> {
    private static final String ANY = "*";

    private final Set<String> names;

    /** Loopback's own names and addresses are always allowed. */
    AllowedHosts(Collection<String> names) {
        this.names = names.stream().map(AllowedHosts::host).collect(Collectors.toUnmodifiableSet());
    }

    @Override
    public boolean test(String header) {
        String host = host(header);
        return names.contains(ANY) || names.contains(host) || isLoopback(host);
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
