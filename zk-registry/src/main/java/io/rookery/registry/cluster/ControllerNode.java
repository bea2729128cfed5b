package io.rookery.registry.cluster;

import io.rookery.registry.MalformedZnodeException;
import io.rookery.registry.Registry;
import io.rookery.registry.Znode;
import io.rookery.registry.Znode.Owner;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Who holds {@code /controller}, and in which epoch. */
record ControllerNode(Optional<Znode> epochNode, Optional<Znode> holder) {
    // The epoch is read first, so that its version vouches for the holder that is read after it.
    static CompletionStage<ControllerNode> read(Registry registry, @Nullable Runnable onChange) {
        return registry.read(ZnodePaths.CONTROLLER_EPOCH, onChange)
                .thenCombine(registry.read(ZnodePaths.CONTROLLER, onChange), ControllerNode::new);
    }

    int epoch() {
        return ClusterStore.controllerEpoch(epochNode.orElseThrow());
    }

    boolean isOwn() {
        return holder.filter(node -> node.owner() == Owner.THIS_SESSION || node.owner() == Owner.EARLIER_SESSION)
                .isPresent();
    }

    /** Whether this session holds the node, and the write that took it is still the last to raise the epoch. */
    boolean isWon() {
        return holder.filter(node -> node.owner() == Owner.THIS_SESSION)
                .flatMap(node -> epochNode.filter(epoch -> epoch.modifiedZxid() == node.createdZxid()))
                .isPresent();
    }

    /** The holder, if that is another broker. A node that names none leaves the cluster without a controller. */
    OptionalInt rival() {
        try {
            return holder.filter(node -> !isOwn())
                    .map(ClusterStore::controllerId)
                    .orElse(OptionalInt.empty());
        } catch (MalformedZnodeException unreadable) {
            return OptionalInt.empty();
        }
    }

    boolean isHeldBy(int brokerId) {
        return holder.map(ClusterStore::controllerId).equals(Optional.of(OptionalInt.of(brokerId)));
    }

    /** Makes a write fail if an election has been held since. */
    List<ZnodeOperation> unchanged() {
        return epochNode.stream()
                .map(epoch -> ZnodeOperation.check(epoch.path(), epoch.version()))
                .toList();
    }

    /** The check spares a successor's node. */
    List<ZnodeOperation> vacate() {
        return Stream.concat(
                        unchanged().stream(),
                        Stream.of(ZnodeOperation.delete(ZnodePaths.CONTROLLER, ZnodeOperation.ANY_VERSION)))
                .toList();
    }
}
