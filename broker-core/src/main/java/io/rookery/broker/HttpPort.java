package io.rookery.broker;

import io.rookery.broker.status.StatusSite;
import io.rookery.network.NettyHttpServer;
import io.rookery.protocol.Address;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A broker's HTTP listener, and what it serves. */
record HttpPort(StatusSite site, NettyHttpServer server) {
    private static final Logger LOG = LoggerFactory.getLogger(HttpPort.class);

    static HttpPort open(Address address, String threadPrefix) {
        var site = new StatusSite();
        var server = new NettyHttpServer(address, threadPrefix + "-http", site);
        LOG.info("Serving HTTP at {}", server.address());
        return new HttpPort(site, server);
    }
}
