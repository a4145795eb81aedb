"""Each family's real architecture and processor, built offline with a few random weights."""

import torch
import transformers as hf
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

SPECIAL = ["<|im_start|>", "<|im_end|>", "<|vision_start|>", "<|vision_end|>", "<|image_pad|>", "<|video_pad|>"]
TEMPLATE = (
    "{% for message in messages %}<|im_start|>{% for part in message.content %}"
    "{{ part.text if part.type == 'text' else '<|vision_start|><|image_pad|><|vision_end|>' }}"
    "{% endfor %}<|im_end|>{% endfor %}<|im_start|>"
)
IDS = {token: 256 + place for place, token in enumerate(SPECIAL)}
SMALL = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
TEXT = SMALL | {"vocab_size": 256 + len(SPECIAL), "num_key_value_heads": 1, "initializer_range": 0.1}
TEXT |= {"bos_token_id": None, "eos_token_id": IDS["<|im_end|>"]}
QWEN_TEXT = TEXT | {"head_dim": 16, "rope_parameters": {"rope_type": "default", "mrope_section": [4, 2, 2]}}
QWEN_TOWER = {"depth": 2, "hidden_size": 32, "intermediate_size": 64, "num_heads": 2, "out_hidden_size": 32}
QWEN_IDS = {
    "image_token_id": IDS["<|image_pad|>"],
    "video_token_id": IDS["<|video_pad|>"],
    "vision_start_token_id": IDS["<|vision_start|>"],
    "vision_end_token_id": IDS["<|vision_end|>"],
}
CLIP = SMALL | {"image_size": 336, "patch_size": 84}


def tokenizer():
    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    bytewise = Tokenizer(models.BPE({letter: place for place, letter in enumerate(letters)}, []))
    bytewise.pre_tokenizer, bytewise.decoder = pre_tokenizers.ByteLevel(False), decoders.ByteLevel()
    bytewise.add_special_tokens(SPECIAL)
    ends = dict.fromkeys(("eos_token", "pad_token", "unk_token"), "<|im_end|>")
    return hf.PreTrainedTokenizerFast(tokenizer_object=bytewise, **ends)


def clip_resizer():
    return hf.CLIPImageProcessor(size={"shortest_edge": 336}, crop_size=336)


def qwen3():
    tower = QWEN_TOWER | {"deepstack_visual_indexes": [0], "num_position_embeddings": 64}
    config = hf.Qwen3VLConfig(text_config=QWEN_TEXT, vision_config=tower, **QWEN_IDS)
    resizer = hf.Qwen2VLImageProcessor(patch_size=16)
    processor = hf.Qwen3VLProcessor(resizer, tokenizer(), hf.Qwen3VLVideoProcessor(), chat_template=TEMPLATE)
    return hf.Qwen3VLForConditionalGeneration(config), processor


def qwen2_5():
    tower = QWEN_TOWER | {"fullatt_block_indexes": [1]}
    config = hf.Qwen2_5_VLConfig(text_config=QWEN_TEXT, vision_config=tower, **QWEN_IDS)
    parts = hf.Qwen2VLImageProcessor(), tokenizer(), hf.Qwen2VLVideoProcessor()
    return hf.Qwen2_5_VLForConditionalGeneration(config), hf.Qwen2_5_VLProcessor(*parts, chat_template=TEMPLATE)


def llava():
    parts = {"vision_config": hf.CLIPVisionConfig(**CLIP), "text_config": hf.LlamaConfig(**TEXT)}
    config = hf.LlavaConfig(**parts, image_token_index=IDS["<|image_pad|>"])
    processor = hf.LlavaProcessor(clip_resizer(), tokenizer(), 84, "default", TEMPLATE, "<|image_pad|>", 1)
    return hf.LlavaForConditionalGeneration(config), processor


def clip():
    return hf.CLIPModel(hf.CLIPConfig(vision_config=CLIP, text_config=SMALL | {"hidden_size": 4})), clip_resizer()


def language():
    return hf.Qwen2ForCausalLM(hf.Qwen2Config(**TEXT)), tokenizer()


def save(build, folder):
    torch.manual_seed(0)
    for part in build():
        part.save_pretrained(folder)
    return str(folder)
