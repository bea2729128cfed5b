package io.rookery.controller.delivery;

import io.rookery.protocol.Address;
import io.rookery.protocol.message.RequestChannel;

/** Opens the controller's connections. */
public interface ChannelFactory {
    /** The address is that of a broker's control-plane listener if one is configured, else of its inter-broker one. */
    RequestChannel open(Address address);
}
