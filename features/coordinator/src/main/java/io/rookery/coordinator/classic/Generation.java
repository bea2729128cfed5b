package io.rookery.coordinator.classic;

import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.message.JoinGroupResponse;
import io.rookery.protocol.message.SyncGroupRequest;
import io.rookery.protocol.message.SyncGroupResponse;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the members of a classic group agreed on when they last joined.
 *
 * @param protocol null, as is the leader, if there were no members
 */
record Generation(
        int number,
        String protocolType,
        @Nullable String protocol,
        @Nullable String leader) {
    Generation ledBy(String memberId) {
        return new Generation(number, protocolType, protocol, memberId);
    }

    /** Only the leader is told who the members are. */
    JoinGroupResponse joined(ClassicMember member, Collection<ClassicMember> members) {
        List<JoinGroupResponse.Member> shown = member.id().equals(leader)
                ? members.stream()
                        .map(each ->
                                new JoinGroupResponse.Member(each.id(), each.instanceId(), each.metadataFor(protocol)))
                        .toList()
                : List.of();
        return JoinGroupResponse.builder()
                .generationId(number)
                .protocolType(protocolType)
                .protocolName(protocol)
                .leader(Objects.requireNonNullElse(leader, ""))
                .memberId(member.id())
                .members(shown)
                .build();
    }

    SyncGroupResponse synced(ClassicMember member) {
        return new SyncGroupResponse(0, ErrorCode.NONE, protocolType, protocol, member.assignment());
    }

    /** Older versions do not say which protocol they mean. */
    boolean matches(SyncGroupRequest request) {
        return (request.protocolType() == null || protocolType.equals(request.protocolType()))
                && (request.protocolName() == null || Objects.equals(protocol, request.protocolName()));
    }
}
