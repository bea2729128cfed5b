package io.rookery.network.netty;

import io.netty.util.NetUtil;
import io.rookery.network.ConnectionLimits;
import io.rookery.network.Peer;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Spells the hosts of {@link ConnectionLimits#byAddress} as {@link Peer#host} does. */
final class NettyAddresses {
    private static final Logger LOG = LoggerFactory.getLogger(NettyAddresses.class);

    private NettyAddresses() {}

    /** Leaves out the names, and so does not wait. */
    static Map<String, Integer> literal(Map<String, Integer> limits) {
        Map<String, Integer> spelled = new HashMap<>();
        limits.forEach((host, limit) -> Optional.ofNullable(NetUtil.createInetAddressFromIpAddressString(host))
                .ifPresent(address -> spelled.put(address.getHostAddress(), limit)));
        return spelled;
    }

    static Map<String, Integer> lookUp(Map<String, Integer> limits) {
        Map<String, Integer> spelled = literal(limits);
        limits.forEach((host, limit) -> {
            try {
                for (InetAddress address : InetAddress.getAllByName(host)) {
                    spelled.putIfAbsent(address.getHostAddress(), limit);
                }
            } catch (UnknownHostException unknown) {
                LOG.warn(
                        "The host {} is unknown, so its limit has no effect. Correct max.connections.per.ip.overrides.",
                        host);
            }
        });
        return spelled;
    }
}
