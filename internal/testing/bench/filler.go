package main

import (
	"encoding/json"
	"fmt"
	"maps"

	"github.com/enidrift/enidrift/internal/fakeaws"
)

type object = map[string]any

// fillerModule stands for a service's module until a state is put together.
const fillerModule = "module.placeholder"

// workers sets the size of a state: this many make it about 200 KB.
const workers = 14

// unaudited returns the bulk of a real state: resources that enidrift does not
// check and must still search for IDs, with the attributes that the provider records.
func (a *account) unaudited() []fakeaws.Resource {
	var resources []fakeaws.Resource
	for i := range workers {
		name := fmt.Sprintf("orders-production-worker-%02d", i)
		var earlier []string
		add := func(kind, arn string, attributes object) {
			tags := object{"Name": name, "Environment": "production", "Team": "payments", "ManagedBy": "terraform"}
			all := object{"id": name, "region": a.Name}
			if arn != "" {
				all["arn"], all["tags"], all["tags_all"] = arn, tags, tags
			}
			maps.Copy(all, attributes)
			// Half are instances of one counted resource, and half are resources of their own.
			address := fmt.Sprintf("%s.worker_%d", kind, i)
			if i%2 == 0 {
				address = fmt.Sprintf("%s.worker[%q]", kind, name)
			}
			resources = append(resources, fakeaws.Generic(address, all).DependsOn(earlier...))
			earlier = append(earlier, fillerModule+"."+kind+".worker")
		}
		arn := func(service, resource string) string {
			return fmt.Sprintf("arn:aws:%s:%s:%s:%s%s", service, a.Name, a.Account, resource, name)
		}
		role, group := "arn:aws:iam::"+a.Account+":role/"+name, fmt.Sprintf("sg-%017x", i)

		add("aws_iam_role", role, object{"name": name, "name_prefix": "", "path": "/", "description": "", "region": nil,
			"create_date": "2025-03-04T10:11:12Z", "force_detach_policies": false, "max_session_duration": 3600, "permissions_boundary": "",
			"inline_policy": []object{}, "managed_policy_arns": []string{"arn:aws:iam::aws:policy/service-role/AWSLambdaVPCAccessExecutionRole"},
			"assume_role_policy": policy(object{"Effect": "Allow", "Action": "sts:AssumeRole", "Principal": object{"Service": "lambda.amazonaws.com"}})})
		add("aws_iam_role_policy", "", object{"name": name, "name_prefix": "", "role": name, "region": nil, "policy": policy(
			object{"Effect": "Allow", "Action": []string{"sqs:ReceiveMessage", "sqs:DeleteMessage", "sqs:GetQueueAttributes"}, "Resource": arn("sqs", "")},
			object{"Effect": "Allow", "Action": []string{"logs:CreateLogStream", "logs:PutLogEvents"}, "Resource": arn("logs", "log-group:/aws/lambda/")},
			object{"Effect": "Allow", "Action": []string{"kms:Decrypt", "kms:GenerateDataKey"}, "Resource": arn("kms", "alias/")})})
		add("aws_sns_topic", arn("sns", ""), object{"name": name, "name_prefix": "", "owner": a.Account, "display_name": "", "fifo_topic": false,
			"policy":          policy(object{"Effect": "Allow", "Action": []string{"sns:Publish", "sns:Subscribe"}, "Resource": arn("sns", ""), "Principal": object{"AWS": role}}),
			"delivery_policy": "", "kms_master_key_id": "", "signature_version": 0, "tracing_config": "", "content_based_deduplication": false})
		add("aws_cloudwatch_log_group", arn("logs", "log-group:/aws/lambda/"), object{"name": "/aws/lambda/" + name, "name_prefix": "",
			"kms_key_id": "", "log_group_class": "STANDARD", "retention_in_days": 30, "skip_destroy": false})
		add("aws_sqs_queue", arn("sqs", ""), object{"name": name, "name_prefix": "", "content_based_deduplication": false, "delay_seconds": 0,
			"fifo_queue": false, "kms_data_key_reuse_period_seconds": 300, "max_message_size": 262144, "message_retention_seconds": 345600,
			"policy": "", "redrive_policy": encoded(object{"deadLetterTargetArn": arn("sqs", "dead-"), "maxReceiveCount": 5}),
			"url": fmt.Sprintf("https://sqs.%s.amazonaws.com/%s/%s", a.Name, a.Account, name), "visibility_timeout_seconds": 30})
		function := object{"function_name": name, "architectures": []string{"arm64"}, "code_signing_config_arn": "", "dead_letter_config": []object{},
			"description": "", "ephemeral_storage": []object{{"size": 512}}, "file_system_config": []object{}, "filename": nil, "handler": "bootstrap",
			"image_uri": "", "kms_key_arn": "", "last_modified": "2025-03-04T10:11:12.000+0000", "layers": []string{}, "memory_size": 256,
			"package_type": "Zip", "publish": false, "qualified_arn": arn("lambda", "function:") + ":$LATEST", "reserved_concurrent_executions": -1,
			"role": role, "runtime": "provided.al2023", "source_code_hash": "n4bQgYhMfWWaL+qgxVrQFaO/TxsrC4Is0V1sFbDwCgg=", "timeout": 30,
			"environment":    []object{{"variables": object{"LOG_LEVEL": "info", "QUEUE": name, "TABLE": name}}},
			"tracing_config": []object{{"mode": "PassThrough"}}, "vpc_config": []object{}}
		if i%5 == 0 {
			function["vpc_config"] = []object{{"security_group_ids": []string{group}, "subnet_ids": a.subnetIDs(), "vpc_id": a.vpc.ID}}
		}
		add("aws_lambda_function", arn("lambda", "function:"), function)
		add("aws_route53_record", "", object{"name": name + ".internal.example.com", "fqdn": name + ".internal.example.com", "region": nil,
			"alias": []object{}, "allow_overwrite": nil, "failover_routing_policy": []object{}, "health_check_id": "", "set_identifier": "",
			"records": []string{"lb.internal.example.com"}, "ttl": 300, "type": "CNAME", "zone_id": "Z0123456789ABCDEFGHIJ"})
	}
	return resources
}

func policy(statements ...object) string {
	return encoded(object{"Version": "2012-10-17", "Statement": statements})
}

func encoded(value object) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}
