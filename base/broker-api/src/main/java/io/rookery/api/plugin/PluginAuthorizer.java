package io.rookery.api.plugin;

import io.rookery.api.route.Authorizer;
import io.rookery.api.route.Caller;
import io.rookery.network.Peer;
import io.rookery.protocol.Principal;
import io.rookery.protocol.message.CreateAclsRequest;
import io.rookery.protocol.message.CreateAclsResponse;
import io.rookery.protocol.message.DeleteAclsRequest;
import io.rookery.protocol.message.DeleteAclsResponse;
import io.rookery.protocol.message.DescribeAclsRequest;
import io.rookery.protocol.message.DescribeAclsResponse;
import java.util.concurrent.CompletionStage;

/** An authorizer that is a plug-in. It also keeps the ACLs, if it has any. No method waits. */
public interface PluginAuthorizer extends Authorizer {
    /** For a question that comes with no request. */
    CompletionStage<Boolean> mayDescribeCluster(Peer peer, Principal principal);

    CompletionStage<DescribeAclsResponse> describeAcls(Caller caller, DescribeAclsRequest request);

    CompletionStage<CreateAclsResponse> createAcls(Caller caller, CreateAclsRequest request);

    CompletionStage<DeleteAclsResponse> deleteAcls(Caller caller, DeleteAclsRequest request);
}
