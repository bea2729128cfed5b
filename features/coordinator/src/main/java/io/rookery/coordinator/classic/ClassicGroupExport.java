package io.rookery.coordinator.classic;

import io.rookery.coordinator.format.ClassicSnapshot;
import io.rookery.protocol.message.JoinGroupRequest;
import java.util.List;

/** A classic group at the moment when the other protocol takes it over. */
public record ClassicGroupExport(String protocolType, int generation, List<Member> members) {
    /** The assignment is the last one that the member was given, even in the middle of a rebalance. */
    public record Member(ClassicSnapshot.Member stored, List<JoinGroupRequest.Protocol> protocols) {}
}
