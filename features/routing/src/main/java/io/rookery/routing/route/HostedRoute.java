package io.rookery.routing.route;

import io.rookery.protocol.Bytes;
import io.rookery.protocol.LeaderAndEpoch;
import io.rookery.protocol.message.FetchRouteCursorsResponse;
import io.rookery.replication.replica.Replica;
import io.rookery.routing.cursor.RouteFormat;
import io.rookery.routing.definition.RouteDefinition;
import io.rookery.routing.delivery.DeliveryContext;
import io.rookery.routing.delivery.RouteFollower;
import io.rookery.routing.delivery.RouteLeader;
import io.rookery.routing.timer.TimerFiles;
import io.rookery.routing.timer.TimerIndex;
import io.rookery.routing.timer.TimerThreads;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One route in one replica of this broker: its timers, and its work as the leader or as a follower. */
final class HostedRoute {
    private final DeliveryContext context;
    private final Replica replica;
    private final TimerIndex index;
    private RouteDefinition route;
    private LeaderAndEpoch term = LeaderAndEpoch.UNKNOWN;
    private @Nullable RouteLeader leader;
    private @Nullable RouteFollower follower;

    HostedRoute(
            DeliveryContext context, Replica replica, RouteDefinition route, TimerFiles files, TimerThreads threads) {
        this.context = context;
        this.replica = replica;
        this.route = route;
        index = new TimerIndex(files, threads, context.memory()::timerBufferBytes, this::wake);
    }

    RouteDefinition route() {
        return route;
    }

    Optional<RouteLeader> leader() {
        return Optional.ofNullable(leader);
    }

    void redefine(RouteDefinition latest) {
        route = latest;
    }

    /** Takes on the replica's present role, and has it look for work. */
    void wake() {
        LeaderAndEpoch current = replica.term();
        if (!current.equals(term)) {
            endRole();
            term = current;
            if (current.leader() == context.broker().brokerId()) {
                leader = new RouteLeader(context, replica, current.epoch(), index, this::route);
            } else if (current.leader() != LeaderAndEpoch.NO_LEADER) {
                follower = new RouteFollower(context, replica, index);
            }
        }
        if (leader != null) {
            leader.wake();
        } else if (follower != null) {
            follower.wake();
        }
    }

    void onCursor(int sender, FetchRouteCursorsResponse.Cursor cursor) {
        if (follower != null && term.equals(new LeaderAndEpoch(sender, cursor.leaderEpoch()))) {
            follower.onCursor(cursor.cursor(), cursor.revisions());
        }
    }

    Optional<FetchRouteCursorsResponse.Cursor> storedCursor() {
        return leader().flatMap(RouteLeader::stored)
                .map(stored -> new FetchRouteCursorsResponse.Cursor(
                        route.id(),
                        replica.id().topic(),
                        replica.id().partition(),
                        term.epoch(),
                        Bytes.wrap(RouteFormat.encode(stored.cursor())),
                        Bytes.wrap(RouteFormat.encode(stored.revisions()))));
    }

    void checkpoint() {
        index.checkpoint();
    }

    void close() {
        endRole();
        index.close();
    }

    private void endRole() {
        if (leader != null) {
            leader.close();
            leader = null;
        }
        if (follower != null) {
            follower.close();
            follower = null;
        }
    }
}
