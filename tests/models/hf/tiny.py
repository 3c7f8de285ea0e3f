"""Tiny random models of several families, saved as the hub would hold them."""

import json

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

_WORDS = """
    A Two Some The man woman person dog cat horse is are riding sitting standing holding on in near
    a the and with red blue wooden table field street kite ball people animal outdoors yes no Yes No
    Ein Hund sitzt auf einem Tisch Caption this image Answer one sentence of words to
"""
_TEXT = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "head_dim": 16}
_TEXT |= {"num_attention_heads": 2, "num_key_value_heads": 1, "vocab_size": 640}
_VISION = {"hidden_size": 16, "intermediate_size": 32, "num_hidden_layers": 1}
_VISION |= {"num_attention_heads": 2, "image_size": 32, "patch_size": 8}
_QWEN_TOKENS = {
    "vision_start_token": "<|vision_start|>",
    "vision_end_token": "<|vision_end|>",
    "image_token": "<|image_pad|>",
    "video_token": "<|video_pad|>",
}


def _template(before, image, after):
    parts = (
        "{% for part in messages[0]['content'] %}"
        "{{ 'IMAGE' if part['type'] == 'image' else part['text'] }}{% endfor %}"
    )
    before, after = ("{{ " + json.dumps(text) + " }}" for text in (before, after))
    return before + parts.replace("IMAGE", image) + after


def _tokenizer(named, *, bytewise):
    """Byte-level as Qwen's, or with a mark for spaces and a token for each byte as Gemma's."""
    special = ["<s>", "<end>", "<pad>", *named.values()]
    if bytewise:
        tokenizer = Tokenizer(models.BPE())
        tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        tokenizer.decoder = decoders.ByteLevel()
        alphabet, first = pre_tokenizers.ByteLevel.alphabet(), special
    else:
        tokenizer = Tokenizer(models.BPE(byte_fallback=True))
        tokenizer.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first")
        tokenizer.decoder = decoders.Sequence(
            [decoders.Replace("\u2581", " "), decoders.ByteFallback(), decoders.Fuse()]
        )
        alphabet, first = ["."], [*special, *(f"<0x{byte:02X}>" for byte in range(256))]
    trainer = trainers.BpeTrainer(
        vocab_size=630, special_tokens=first, initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train_from_iterator([f"{word} {word}" for word in _WORDS.split()], trainer)
    stored = json.loads(tokenizer.to_str())
    stored["added_tokens"] = stored["added_tokens"][: len(special)]
    return transformers.TokenizersBackend(
        tokenizer_object=Tokenizer.from_str(json.dumps(stored)),
        bos_token="<s>",
        eos_token="<end>",
        pad_token="<pad>",
        extra_special_tokens=named,
    )


def _qwen(kind, processor, vision, rope):
    tokenizer = _tokenizer(_QWEN_TOKENS, bytewise=True)
    rope = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [2, 3, 3], **rope}
    config = kind(
        text_config={**_TEXT, "rope_parameters": rope, "bos_token_id": 0, "eos_token_id": 1},
        vision_config={"depth": 1, "num_heads": 2, "patch_size": 4, **vision},
        **{f"{name}_id": tokenizer.convert_tokens_to_ids(it) for name, it in _QWEN_TOKENS.items()},
    )
    images = {"image_processor_type": "Qwen2VLImageProcessor", "patch_size": 4}
    images |= {"size": {"shortest_edge": 256, "longest_edge": 1600}}
    image = "<|vision_start|><|image_pad|><|vision_end|>"
    template = _template("<s>user\n", image, "<end>\n<s>assistant\n")
    return config, tokenizer, template, {"processor_class": processor}, images


def _qwen2():
    vision = {"embed_dim": 16, "hidden_size": 32}
    return _qwen(transformers.Qwen2VLConfig, "Qwen2VLProcessor", vision, {})


def _qwen3():
    vision = {"hidden_size": 16, "intermediate_size": 32, "out_hidden_size": 32}
    vision |= {"num_position_embeddings": 16, "deepstack_visual_indexes": [0]}
    return _qwen(
        transformers.Qwen3VLConfig, "Qwen3VLProcessor", vision, {"mrope_interleaved": True}
    )


def _llava():
    tokenizer = _tokenizer({"image_token": "<image>"}, bytewise=False)
    config = transformers.LlavaConfig(
        text_config={"model_type": "llama", **_TEXT},
        vision_config={"model_type": "clip_vision_model", **_VISION},
        image_token_index=tokenizer.image_token_id,
        vision_feature_layer=-1,
    )
    settings = {"processor_class": "LlavaProcessor", "patch_size": 8}
    settings |= {"num_additional_image_tokens": 1, "vision_feature_select_strategy": "default"}
    images = {"image_processor_type": "CLIPImageProcessor", "size": 32, "crop_size": 32}
    return config, tokenizer, _template("USER: ", "<image>\\n", " ASSISTANT:"), settings, images


def _gemma():
    named = {"boi_token": "<boi>", "eoi_token": "<eoi>", "image_token": "<soft>"}
    tokenizer = _tokenizer(named, bytewise=False)
    layers = {"sliding_window": 12, "layer_types": ["sliding_attention", "full_attention"]}
    config = transformers.Gemma3Config(
        text_config=_TEXT | layers,
        vision_config=_VISION,
        mm_tokens_per_image=4,
        **{f"{name}_index": tokenizer.convert_tokens_to_ids(it) for name, it in named.items()},
    )
    settings = {"processor_class": "Gemma3Processor", "image_seq_length": 4}
    images = {"image_processor_type": "Gemma3ImageProcessor", "size": {"height": 32, "width": 32}}
    return config, tokenizer, _template("<s>user\n", "<boi>", "<end>\nmodel\n"), settings, images


FAMILIES = {"qwen2-vl": _qwen2, "qwen3-vl": _qwen3, "llava": _llava, "gemma3": _gemma}


def save(family, folder):
    torch.manual_seed(0)
    torch.set_num_threads(1)
    config, tokenizer, template, settings, images = FAMILIES[family]()
    network = transformers.AutoModelForImageTextToText.from_config(config)
    with torch.no_grad():
        for weight in network.parameters():
            if weight.ndim > 1:
                weight.normal_(0, weight[0].numel() ** -0.5)
    network.generation_config.eos_token_id = tokenizer.eos_token_id
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    (folder / "chat_template.jinja").write_text(template)
    (folder / "processor_config.json").write_text(json.dumps(settings))
    (folder / "preprocessor_config.json").write_text(json.dumps(images))
    return folder
