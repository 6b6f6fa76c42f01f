# Eight questions for the tools in shop_before.py and shop_after.py. Written and labelled by a model.
cases:
  - question: How many units of A17 do we have?
    calls:
      - lookup: {code: A17}
    answer: 42
  - question: Is B05 sold out?
    calls:
      - lookup: {code: B05}
  - question: 商品 C33 还有多少库存？
    calls:
      - lookup: {code: C33}
    answer: 118
  - question: Has order 5012 shipped yet?
    calls:
      - query: {code: 5012}
  - question: Where is my parcel? The order number is 7740.
    calls:
      - query: {code: 7740}
    answer: delivered
  - question: 订单 5013 发货了吗？
    calls:
      - query: {code: 5013}
  - question: What is the capital of Italy?
    calls: []
    answer: Rome
  - question: 谢谢，再见！
    calls: []
