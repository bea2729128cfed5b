package io.rookery.registry.tokens;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.rookery.protocol.ApiException;
import io.rookery.protocol.ErrorCode;
import io.rookery.registry.BatchWriter;
import io.rookery.registry.MalformedZnodeException;
import io.rookery.registry.NoticeWatch;
import io.rookery.registry.Registry;
import io.rookery.registry.WriteOutcome;
import io.rookery.registry.Znode;
import io.rookery.registry.ZnodeCache;
import io.rookery.registry.ZnodeOperation;
import io.rookery.registry.ZnodePaths;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The stored delegation tokens: one znode each, and a notice with its id after each change. */
public final class DelegationTokenStore implements ZnodeCache.Source<String, DelegationToken> {
    /** What a notice needs, parents first. */
    public static final List<String> NOTICE_FOLDERS =
            List.of(ZnodePaths.DELEGATION, ZnodePaths.DELEGATION_TOKEN_CHANGES);

    // Any user may make tokens and renew them, and must not be able to make a folder too long to list.
    static final int MAX_NOTICES = 15_000;

    private static final int MAX_TOKEN_BYTES = 4096;
    private static final Logger LOG = LoggerFactory.getLogger(DelegationTokenStore.class);
    private static final Pattern ID = Pattern.compile("[\\w=+-]+");

    private final Registry registry;

    public DelegationTokenStore(Registry registry) {
        this.registry = registry;
    }

    /** What announces a change of this node; empty if it is no token. */
    public static Optional<ZnodeOperation> noticeFor(String path) {
        return ZnodePaths.parent(path).equals(ZnodePaths.DELEGATION_TOKENS)
                ? Optional.of(notice(ZnodePaths.name(path)))
                : Optional.empty();
    }

    /** Also creates the folders. */
    @Override
    public CompletionStage<?> watch(NoticeWatch.Listener<String> listener) {
        return BatchWriter.unfenced(registry)
                .createMissing(
                        List.of(
                                ZnodePaths.DELEGATION,
                                ZnodePaths.DELEGATION_TOKENS,
                                ZnodePaths.DELEGATION_TOKEN_CHANGES),
                        "")
                .thenCompose(created -> new NoticeWatch<>(
                                registry,
                                ZnodePaths.DELEGATION_TOKEN_CHANGES,
                                DelegationTokenStore::readNotice,
                                listener)
                        .start());
    }

    @Override
    public CompletionStage<List<String>> keys() {
        return registry.children(ZnodePaths.DELEGATION_TOKENS);
    }

    /** Also has the tokens that another broker has just confirmed. */
    public CompletionStage<List<String>> latestKeys() {
        return registry.catchUp().thenCompose(current -> keys());
    }

    @Override
    public CompletionStage<Optional<DelegationToken>> read(String id) {
        return registry.read(path(id)).thenApply(node -> {
            try {
                return node.map(DelegationToken::of);
            } catch (MalformedZnodeException unreadable) {
                LOG.warn("{} Until then, nobody can log in with that token.", unreadable.getMessage());
                return Optional.empty();
            }
        });
    }

    /** A limit that is reached is an {@link ApiException}, here and below. */
    public CompletionStage<Void> create(DelegationToken token, int maxTokens) {
        String json = token.toJson();
        if (json.length() > MAX_TOKEN_BYTES) {
            return CompletableFuture.failedStage(new ApiException(
                    ErrorCode.INVALID_REQUEST, "The token does not fit in 4 KiB. Name fewer renewers."));
        }
        String path = path(token.id());
        return requireRoom(
                        ZnodePaths.DELEGATION_TOKENS,
                        maxTokens,
                        "The cluster has %d tokens. Expire some, or raise rookery.delegation.token.max.count.")
                .thenCompose(room -> requireRoomForNotice())
                .thenCompose(room -> registry.write(List.of(ZnodeOperation.create(path, json), notice(token.id()))))
                .thenAccept(outcome -> {
                    // The id is new, so only this write's own first attempt can have made the node.
                    if (outcome.status() != WriteOutcome.Status.NODE_EXISTS) {
                        outcome.orThrow(path);
                    }
                });
    }

    /**
     * Stores what the change makes of the token, or deletes it if that is empty, and gives the same. If another writer
     * comes between, the change is applied again to what that one left.
     */
    public CompletionStage<Optional<DelegationToken>> update(
            String id, Function<DelegationToken, Optional<DelegationToken>> change) {
        return registry.read(path(id)).thenCompose(found -> {
            Znode node = found.orElseThrow(DelegationTokenStore::notFound);
            DelegationToken before = DelegationToken.of(node);
            Optional<DelegationToken> after = change.apply(before);
            if (after.equals(Optional.of(before))) {
                return completedFuture(after);
            }
            ZnodeOperation operation = after.map(
                            token -> ZnodeOperation.set(node.path(), token.toJson(), node.version()))
                    .orElseGet(() -> ZnodeOperation.delete(node.path(), node.version()));
            // A token can always be revoked.
            CompletionStage<?> room = after.isPresent() ? requireRoomForNotice() : completedFuture(null);
            return room.thenCompose(enough -> registry.write(List.of(operation, notice(id))))
                    .thenCompose(outcome -> {
                        boolean gone = outcome.status() == WriteOutcome.Status.NO_NODE && outcome.refusedIndex() == 0;
                        if (outcome.status() == WriteOutcome.Status.BAD_VERSION || (gone && after.isPresent())) {
                            return update(id, change);
                        }
                        if (!gone) {
                            outcome.orThrow(node.path());
                        }
                        return completedFuture(after);
                    });
        });
    }

    public static ApiException notFound() {
        return new ApiException(ErrorCode.DELEGATION_TOKEN_NOT_FOUND, "No token has this HMAC.");
    }

    private CompletionStage<?> requireRoomForNotice() {
        return requireRoom(
                ZnodePaths.DELEGATION_TOKEN_CHANGES,
                MAX_NOTICES,
                "Tokens have changed %d times in the last quarter of an hour. Try again later.");
    }

    private CompletionStage<?> requireRoom(String folder, int most, String refusal) {
        return registry.read(folder).thenAccept(node -> {
            int count = node.map(Znode::childCount).orElse(0);
            if (count >= most) {
                throw new ApiException(ErrorCode.POLICY_VIOLATION, refusal.formatted(count));
            }
        });
    }

    private static String readNotice(Znode notice) {
        if (!ID.matcher(notice.text()).matches()) {
            throw new MalformedZnodeException(notice.path(), "it holds no token's id");
        }
        return notice.text();
    }

    private static ZnodeOperation notice(String id) {
        return ZnodeOperation.createSequential(ZnodePaths.DELEGATION_TOKEN_CHANGES + "/token_change_", id);
    }

    private static String path(String id) {
        return ZnodePaths.DELEGATION_TOKENS + "/" + id;
    }
}
