package io.rookery.security.token;

import io.rookery.api.route.Access;
import io.rookery.api.route.ApiErrors;
import io.rookery.api.route.AuditEntry;
import io.rookery.api.route.Auditor;
import io.rookery.api.route.Caller;
import io.rookery.api.route.Route;
import io.rookery.network.LoginKind;
import io.rookery.protocol.ApiError;
import io.rookery.protocol.ApiException;
import io.rookery.protocol.Bytes;
import io.rookery.protocol.ErrorCode;
import io.rookery.protocol.Principal;
import io.rookery.protocol.acl.AclOperation;
import io.rookery.protocol.acl.ResourceType;
import io.rookery.protocol.message.Api;
import io.rookery.protocol.message.CreateDelegationTokenRequest;
import io.rookery.protocol.message.CreateDelegationTokenResponse;
import io.rookery.protocol.message.DescribeDelegationTokenRequest;
import io.rookery.protocol.message.DescribeDelegationTokenResponse;
import io.rookery.protocol.message.ExpireDelegationTokenRequest;
import io.rookery.protocol.message.ExpireDelegationTokenResponse;
import io.rookery.protocol.message.RenewDelegationTokenRequest;
import io.rookery.protocol.message.RenewDelegationTokenResponse;
import io.rookery.registry.tokens.DelegationToken;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The four APIs for delegation tokens. Their answers have no room for a reason, and two do not name the token, so the
 * handlers write the audit entries themselves.
 *
 * @param enabled empty on a broker without the secret
 */
public record DelegationTokenRoutes(Optional<DelegationTokens> enabled, Auditor auditor, Executor workers) {
    private static final long NO_TIME = -1;

    private record Outcome(ErrorCode code, long expiryMillis) {}

    public List<Route> all() {
        return List.of(
                Route.of(Api.CREATE_DELEGATION_TOKEN, CreateDelegationTokenRequest.class)
                        .allowedIf(
                                DelegationTokenRoutes::mayCreate,
                                request -> notCreated(ErrorCode.DELEGATION_TOKEN_AUTHORIZATION_FAILED))
                        .notAudited()
                        .handledBy(this::create),
                // No ACL bears on these two: the token itself says who may change it.
                Route.of(Api.RENEW_DELEGATION_TOKEN, RenewDelegationTokenRequest.class)
                        .openToAll()
                        .notAudited()
                        .handledBy((caller, request) -> change(
                                        caller,
                                        request.hmac(),
                                        (tokens, id) -> tokens.renew(id, caller.principal(), request.renewPeriodMs()))
                                .thenApply(outcome ->
                                        new RenewDelegationTokenResponse(outcome.code(), outcome.expiryMillis(), 0))),
                Route.of(Api.EXPIRE_DELEGATION_TOKEN, ExpireDelegationTokenRequest.class)
                        .openToAll()
                        .notAudited()
                        .handledBy((caller, request) -> change(
                                        caller,
                                        request.hmac(),
                                        (tokens, id) ->
                                                tokens.expire(id, caller.principal(), request.expiryTimePeriodMs()))
                                .thenApply(outcome ->
                                        new ExpireDelegationTokenResponse(outcome.code(), outcome.expiryMillis(), 0))),
                Route.of(Api.DESCRIBE_DELEGATION_TOKEN, DescribeDelegationTokenRequest.class)
                        .guardedBy((access, request, handler) ->
                                handler.apply(request).thenApplyAsync(answer -> visible(access, answer), workers))
                        .notAudited()
                        .handledBy(this::describe));
    }

    /** A token that could make or renew others would never end. */
    private CompletionStage<DelegationTokens> tokensFor(Caller caller) {
        if (caller.context().login() != LoginKind.OWN_CREDENTIALS) {
            return CompletableFuture.failedStage(new ApiException(
                    ErrorCode.DELEGATION_TOKEN_REQUEST_NOT_ALLOWED,
                    "It needs a certificate, or a login without a delegation token."));
        }
        return enabled.<CompletionStage<DelegationTokens>>map(CompletableFuture::completedFuture)
                .orElseGet(() -> CompletableFuture.failedStage(new ApiException(
                        ErrorCode.DELEGATION_TOKEN_AUTH_DISABLED, "Set delegation.token.secret.key on every broker.")));
    }

    private static boolean mayCreate(Access access, CreateDelegationTokenRequest request) {
        Principal sender = access.call().principal();
        Principal owner = owner(request, sender);
        // The handler refuses a sender without a login of its own, with Kafka's code for that.
        return access.call().login() != LoginKind.OWN_CREDENTIALS
                || owner.equals(sender)
                || access.allows(AclOperation.CREATE_TOKENS, ResourceType.USER, owner.toString());
    }

    private CompletionStage<CreateDelegationTokenResponse> create(Caller caller, CreateDelegationTokenRequest request) {
        Principal sender = caller.principal();
        Principal owner = owner(request, sender);
        List<Principal> renewers = request.renewers().stream()
                .map(renewer -> new Principal(renewer.principalType(), renewer.principalName()))
                .toList();
        return tokensFor(caller)
                .thenCompose(tokens -> {
                    // A token logs in as the user of its owner's name, so a right on Group:ann must not make one.
                    if (!renewers.stream().allMatch(DelegationTokenRoutes::isUser)
                            || !(isUser(owner) || owner.equals(sender))) {
                        throw new ApiException(
                                ErrorCode.INVALID_PRINCIPAL_TYPE,
                                "The owner and the renewers must be of the type User.");
                    }
                    return tokens.create(owner, sender, renewers, request.maxLifetimeMs())
                            .thenApply(token -> created(token, tokens.hmac(token)));
                })
                .handle((created, failure) -> {
                    ApiError error = ApiErrors.of(failure);
                    CreateDelegationTokenResponse response = error.isFailure() ? notCreated(error.code()) : created;
                    audit(
                            caller,
                            error,
                            response.expiryTimestampMs(),
                            "token",
                            response.tokenId(),
                            "owner",
                            owner,
                            "renewers",
                            renewers);
                    return response;
                });
    }

    private CompletionStage<Outcome> change(
            Caller caller, Bytes hmac, BiFunction<DelegationTokens, String, CompletionStage<Long>> change) {
        return tokensFor(caller)
                .thenCompose(tokens -> tokens.idOf(hmac)
                        .thenCompose(id -> change.apply(tokens, id)
                                .handle((expiry, failure) -> outcome(caller, id, expiry, failure))))
                .exceptionally(failure -> outcome(caller, "", null, failure));
    }

    private Outcome outcome(Caller caller, String id, @Nullable Long expiry, @Nullable Throwable failure) {
        ApiError error = ApiErrors.of(failure);
        long expiryMillis = expiry == null ? NO_TIME : expiry;
        audit(caller, error, expiryMillis, "token", id);
        return new Outcome(error.code(), expiryMillis);
    }

    private CompletionStage<DescribeDelegationTokenResponse> describe(
            Caller caller, DescribeDelegationTokenRequest request) {
        return tokensFor(caller)
                .thenApplyAsync(
                        tokens -> new DescribeDelegationTokenResponse(
                                ErrorCode.NONE,
                                tokens.all().stream()
                                        .filter(askedFor(request))
                                        .map(token -> described(token, tokens.hmac(token)))
                                        .toList(),
                                0),
                        workers)
                .exceptionally(failure -> new DescribeDelegationTokenResponse(
                        ApiErrors.of(failure).code(), List.of(), 0));
    }

    private static Predicate<DelegationToken> askedFor(DescribeDelegationTokenRequest request) {
        if (request.owners() == null) {
            return token -> true;
        }
        Set<Principal> asked = request.owners().stream()
                .map(owner -> new Principal(owner.principalType(), owner.principalName()))
                .collect(Collectors.toSet());
        return token -> asked.contains(token.owner())
                || asked.contains(token.requester())
                || token.renewers().stream().anyMatch(asked::contains);
    }

    private static DescribeDelegationTokenResponse visible(Access access, DescribeDelegationTokenResponse answer) {
        return answer.toBuilder()
                .tokens(answer.tokens().stream()
                        .filter(token -> maySee(access, token))
                        .toList())
                .build();
    }

    private static boolean maySee(Access access, DescribeDelegationTokenResponse.Token token) {
        Principal sender = access.call().principal();
        var owner = new Principal(token.principalType(), token.principalName());
        return sender.equals(owner)
                || sender.equals(
                        new Principal(token.tokenRequesterPrincipalType(), token.tokenRequesterPrincipalName()))
                || token.renewers().contains(new DescribeDelegationTokenResponse.Renewer(sender.type(), sender.name()))
                || access.holds(AclOperation.DESCRIBE, ResourceType.DELEGATION_TOKEN, token.tokenId())
                || access.holds(AclOperation.DESCRIBE_TOKENS, ResourceType.USER, owner.toString());
    }

    private void audit(Caller caller, ApiError error, long expiryMillis, Object... labelsAndValues) {
        Stream<Object> ending = error.isFailure()
                ? Stream.of("reason", String.valueOf(error.message()))
                : Stream.of("expires", Instant.ofEpochMilli(expiryMillis));
        auditor.changed(
                caller.context(),
                AuditEntry.of(
                        error.code(),
                        Stream.concat(Stream.of(labelsAndValues), ending).toArray()));
    }

    private static Principal owner(CreateDelegationTokenRequest request, Principal sender) {
        String name = request.ownerPrincipalName();
        return name == null || name.isEmpty()
                ? sender
                : new Principal(Objects.toString(request.ownerPrincipalType(), ""), name);
    }

    private static boolean isUser(Principal principal) {
        return principal.equals(Principal.user(principal.name()));
    }

    private static CreateDelegationTokenResponse created(DelegationToken token, Bytes hmac) {
        return CreateDelegationTokenResponse.builder()
                .principalType(token.owner().type())
                .principalName(token.owner().name())
                .tokenRequesterPrincipalType(token.requester().type())
                .tokenRequesterPrincipalName(token.requester().name())
                .issueTimestampMs(token.issueMillis())
                .expiryTimestampMs(token.expiryMillis())
                .maxTimestampMs(token.maxMillis())
                .tokenId(token.id())
                .hmac(hmac)
                .build();
    }

    private static CreateDelegationTokenResponse notCreated(ErrorCode code) {
        return CreateDelegationTokenResponse.builder()
                .errorCode(code)
                .issueTimestampMs(NO_TIME)
                .expiryTimestampMs(NO_TIME)
                .maxTimestampMs(NO_TIME)
                .build();
    }

    private static DescribeDelegationTokenResponse.Token described(DelegationToken token, Bytes hmac) {
        return DescribeDelegationTokenResponse.Token.builder()
                .principalType(token.owner().type())
                .principalName(token.owner().name())
                .tokenRequesterPrincipalType(token.requester().type())
                .tokenRequesterPrincipalName(token.requester().name())
                .issueTimestamp(token.issueMillis())
                .expiryTimestamp(token.expiryMillis())
                .maxTimestamp(token.maxMillis())
                .tokenId(token.id())
                .hmac(hmac)
                .renewers(token.renewers().stream()
                        .map(renewer -> new DescribeDelegationTokenResponse.Renewer(renewer.type(), renewer.name()))
                        .toList())
                .build();
    }
}
