package io.parquetfileset.storage.s3;

import io.parquetfileset.storage.S3Options;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import org.apache.commons.codec.digest.DigestUtils;
import software.amazon.awssdk.core.interceptor.Context;
import software.amazon.awssdk.core.interceptor.ExecutionAttributes;
import software.amazon.awssdk.core.interceptor.ExecutionInterceptor;
import software.amazon.awssdk.core.interceptor.SdkExecutionAttribute;
import software.amazon.awssdk.http.SdkHttpRequest;

/** Adds encryption and the like to each request that takes them, so that none can be forgotten. A copy inherits none. */
final class ObjectHeaders implements ExecutionInterceptor {
    static final String ENCRYPTION = "x-amz-server-side-encryption";

    private final Map<String, String> always = new HashMap<>();
    private final Map<String, String> onCreation = new HashMap<>();
    private final Map<String, String> customerKey = new HashMap<>();

    ObjectHeaders(S3Options options) {
        onCreation(ENCRYPTION, options.encryption());
        onCreation(ENCRYPTION + "-aws-kms-key-id", options.kmsKey());
        if (options.requesterPays()) {
            always.put("x-amz-request-payer", "requester");
        }
    }

    /** Unless the value is empty. */
    void onCreation(String name, String value) {
        if (!value.isEmpty()) {
            onCreation.put(name, value);
        }
    }

    void encryptWith(String base64Key) {
        customerKey.putAll(Map.of(
                "algorithm",
                "AES256",
                "key",
                base64Key,
                "key-MD5",
                Base64.getEncoder()
                        .encodeToString(DigestUtils.md5(Base64.getDecoder().decode(base64Key)))));
    }

    @Override
    public SdkHttpRequest modifyHttpRequest(Context.ModifyHttpRequest context, ExecutionAttributes attributes) {
        if (always.isEmpty() && onCreation.isEmpty() && customerKey.isEmpty()) {
            return context.httpRequest();
        }
        String operation = attributes.getAttribute(SdkExecutionAttribute.OPERATION_NAME);
        SdkHttpRequest.Builder request = context.httpRequest().toBuilder();
        always.forEach(request::putHeader);
        if (operation.matches("PutObject|CopyObject|CreateMultipartUpload")) {
            onCreation.forEach(request::putHeader);
        }
        if (!operation.matches("(List|Delete|Abort).*")) {
            customerKey.forEach((name, value) -> request.putHeader(ENCRYPTION + "-customer-" + name, value));
        }
        if (operation.contains("Copy")) {
            customerKey.forEach((name, value) ->
                    request.putHeader("x-amz-copy-source-server-side-encryption-customer-" + name, value));
        }
        return request.build();
    }
}
