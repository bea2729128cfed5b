package io.rookery.registry.curator;

import static io.rookery.registry.curator.AuthFailureMessages.denied;

import io.rookery.registry.ZnodeOperation;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.apache.zookeeper.data.ACL;

/** Reads and sets the ACL of one znode. */
record NodeAcls(RequestPipeline pipeline, ConnectString target) {
    /** Empty if there is no such node. */
    CompletionStage<Optional<List<ACL>>> read(String path) {
        return pipeline.submit(ZooKeeperRequest.on(
                target.resolve(path),
                ZooKeeperRequest.Reply.SMALL,
                (handle, answer) -> handle.getACL(
                        target.resolve(path),
                        null,
                        (code, fullPath, context, acl, stat) -> answer.accept(code, result -> switch (result) {
                            case OK -> Optional.of(acl);
                            case NONODE -> Optional.empty();
                            default -> throw denied(result, path);
                        }),
                        null)));
    }

    /** False if the ACL names the creator, and the server knows no identity for this session. A missing node is passed over. */
    CompletionStage<Boolean> set(String path, List<ACL> acl) {
        return pipeline.submit(ZooKeeperRequest.on(
                target.resolve(path),
                ZooKeeperRequest.Reply.SMALL,
                (handle, answer) -> handle.setACL(
                        target.resolve(path),
                        acl,
                        ZnodeOperation.ANY_VERSION,
                        (code, fullPath, context, stat) -> answer.accept(code, result -> switch (result) {
                            case OK, NONODE -> true;
                            case INVALIDACL -> false;
                            default -> throw denied(result, path);
                        }),
                        null)));
    }
}
