package io.rookery.queues.group;

import static io.rookery.queues.group.ShareGroupFixture.GROUP;
import static io.rookery.queues.group.ShareGroupFixture.now;
import static org.assertj.core.api.Assertions.assertThat;

import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Uuid;
import io.rookery.protocol.message.ListGroupsRequest;
import io.rookery.queues.group.ShareGroupFixture.Member;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** When the coordinator starts, changes and deletes a group's state in its partitions. */
class SharePartitionStatesTest {
    private static final ApiException UNAVAILABLE =
            new ApiException(ErrorCode.COORDINATOR_NOT_AVAILABLE, "The store is away.");

    private final ShareGroupFixture fixture = new ShareGroupFixture();

    @Test
    void nothingIsStartedBeforeTheGroupIsStored() {
        fixture.log.hold();
        fixture.send(fixture.member("a").request());
        assertThat(fixture.calls).isEmpty();

        fixture.log.replicate();

        assertThat(fixture.calls).containsExactly("start jobs-0", "start jobs-1");
    }

    @Test
    void aPartitionIsHandedOutOnlyOnceStartedAndHoldsUpNoOther() {
        CompletableFuture<?> slow = fixture.hold("start jobs-0");
        Member member = fixture.member("a").settle();
        assertThat(member.assigned).containsExactly("jobs-1");
        assertThat(member.intervalMillis).isEqualTo(50);
        assertThat(fixture.metric("group_unstarted_partitions")).isEqualTo(1);

        fixture.simulation.runFor(20_000);
        slow.completeExceptionally(UNAVAILABLE);
        assertThat(member.settle().assigned).containsExactly("jobs-1");
        assertThat(member.intervalMillis).isEqualTo(5000);
        fixture.simulation.runFor(5000);

        assertThat(member.settle().assigned).containsExactly("jobs-0", "jobs-1");
        assertThat(fixture.calls).containsExactly("start jobs-0", "start jobs-1", "start jobs-0");
        assertThat(fixture.metric("group_unstarted_partitions")).isZero();
    }

    @Test
    void aPartitionThatIsAddedLaterIsKnownAsSuchAlsoToAnEmptyGroupsNextCoordinator() {
        fixture.member("a").settle().leave();
        fixture.setTopic("jobs", 3);
        fixture.failOver();

        assertThat(fixture.member("b").settle().assigned).hasSize(3);
        assertThat(fixture.calls).containsExactly("start jobs-0", "start jobs-1", "start jobs-2 added");
    }

    @Test
    void aTopicThatIsCreatedAgainIsNewToTheGroup() {
        Member member = fixture.member("a").settle();
        fixture.calls.clear();

        fixture.deleteTopic("jobs");
        fixture.setTopic("jobs", 3);

        assertThat(member.settle().assigned).hasSize(3);
        assertThat(fixture.calls).containsExactly("start jobs-0", "start jobs-1", "start jobs-2");
    }

    @Test
    void anEmptyGroupNeverExpires() {
        fixture.member("a").settle().leave();

        fixture.simulation.runFor(3_600_000);
        fixture.failOver();
        fixture.simulation.runFor(3_600_000);

        assertThat(fixture.describe().groupState()).isEqualTo("Empty");
        assertThat(fixture.metric("groups")).isEqualTo(1);
    }

    @Test
    void aGroupGoesOnlyOnceItsStateHasGone() {
        Member member = fixture.member("a").settle();
        assertThat(now(fixture.deleteGroup())).isEqualTo(ErrorCode.NON_EMPTY_GROUP);
        member.leave();
        CompletableFuture<?> removal = fixture.hold("delete");

        CompletableFuture<ErrorCode> first = fixture.deleteGroup();
        assertThat(fixture.member("b").heartbeat()).isEqualTo(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS);
        removal.completeExceptionally(UNAVAILABLE);
        assertThat(now(first)).isEqualTo(ErrorCode.COORDINATOR_NOT_AVAILABLE);
        assertThat(fixture.describe().groupState()).isEqualTo("Empty");

        assertThat(now(fixture.deleteGroup())).isEqualTo(ErrorCode.NONE);
        assertThat(fixture.metric("groups")).isZero();
        fixture.failOver();
        assertThat(now(fixture.coordinator.listGroups(ListGroupsRequest.DEFAULT))
                        .groups())
                .isEmpty();
    }

    @Test
    void aDeletionThatAFailoverCutsShortLeavesAGroupThatStartsAfresh() {
        fixture.member("a").settle().leave();
        CompletableFuture<?> removal = fixture.hold("delete");
        CompletableFuture<ErrorCode> deletion = fixture.deleteGroup();
        fixture.calls.clear();

        fixture.failOver();
        removal.complete(null);

        assertThat(now(deletion)).isEqualTo(ErrorCode.NOT_COORDINATOR);
        fixture.member("b").settle();
        assertThat(fixture.calls).containsExactly("start jobs-0", "start jobs-1");
    }

    @Test
    void aStartThatIsUnderWayCannotOutliveItsGroup() {
        CompletableFuture<?> slow = fixture.hold("start jobs-0");
        fixture.member("a").settle().leave();

        assertThat(now(fixture.deleteGroup())).isEqualTo(ErrorCode.COORDINATOR_NOT_AVAILABLE);
        assertThat(now(seek()).code()).isEqualTo(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS);
        slow.complete(null);

        assertThat(now(fixture.deleteGroup())).isEqualTo(ErrorCode.NONE);
    }

    @Test
    void anAdministratorsActionStoresItsGroupFirstAndKeepsMembersOut() {
        CompletableFuture<?> work = fixture.hold("seek");
        fixture.log.hold();
        CompletableFuture<ApiError> outcome = seek();
        assertThat(fixture.calls).isEmpty();
        fixture.log.replicate();

        assertThat(fixture.member("a").heartbeat()).isEqualTo(ErrorCode.COORDINATOR_LOAD_IN_PROGRESS);
        assertThat(now(fixture.deleteGroup())).isEqualTo(ErrorCode.COORDINATOR_NOT_AVAILABLE);
        work.complete(null);
        assertThat(now(outcome)).isEqualTo(ApiError.NONE);

        fixture.failOver();
        assertThat(fixture.describe().groupState()).isEqualTo("Empty");
        fixture.member("a").settle();
        assertThat(now(seek()).code()).isEqualTo(ErrorCode.NON_EMPTY_GROUP);
        assertThat(fixture.calls).containsOnlyOnce("seek");
    }

    @Test
    void anActionThatThrowsLetsMembersInAgain() {
        assertThat(now(fixture.shares.alterState(GROUP, () -> {
                    throw UNAVAILABLE;
                })))
                .isEqualTo(UNAVAILABLE.error());

        assertThat(fixture.member("a").settle().assigned).hasSize(2);
    }

    @Test
    void aTopicWhoseStateIsDeletedIsStartedAgain() {
        Set<Uuid> jobs = Set.of(fixture.setTopic("jobs", 1));
        assertThat(now(fixture.shares.deleteState(GROUP, jobs, () -> fixture.call("forget")))
                        .code())
                .isEqualTo(ErrorCode.GROUP_ID_NOT_FOUND);
        fixture.member("a").settle().leave();

        assertThat(now(fixture.shares.deleteState(GROUP, jobs, () -> fixture.call("forget"))))
                .isEqualTo(ApiError.NONE);
        fixture.member("b").settle();

        assertThat(fixture.calls).containsExactly("start jobs-0", "forget", "start jobs-0");
    }

    private CompletableFuture<ApiError> seek() {
        return fixture.shares.alterState(GROUP, () -> fixture.call("seek")).toCompletableFuture();
    }
}
